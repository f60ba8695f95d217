use super::{Flattened, Headers, Input, blank_comments, flatten, scan::scan};
use crate::error::{Position, Result};

/// Flattens the first file, with all of them as headers.
fn flat(files: &[(String, String)]) -> Result<Flattened> {
    let in_memory = files.iter().map(|(name, text)| (name.clone(), text.clone().into_bytes()));
    let headers = Headers { in_memory: in_memory.collect(), folders: Vec::new() };
    flatten(&[Input::text("main", files[0].1.as_bytes())], &headers)
}

fn with_header(main: &str, header: &str) -> (String, Option<&'static str>) {
    let files = [("main".into(), main.into()), ("h".into(), header.into())];
    let Flattened { text, unknown, .. } = flat(&files).unwrap();
    (String::from_utf8(text).unwrap(), unknown)
}

fn guarded(index: usize, body: &str) -> (String, String) {
    (format!("h{index}"), format!("#ifndef G{index}\n#define G{index}\n{body}#endif\n"))
}

#[test]
fn every_line_maps_back_to_where_it_was_written() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let count = random.usize(1..6);
        let files: Vec<_> = (0..count)
            .map(|index| {
                let mut lines = vec![format!("#ifndef G{index}"), format!("#define G{index}")];
                for _ in 0..random.usize(..8) {
                    let include = format!("#include \"h{}\"", random.usize(..count));
                    let piece = match random.u8(..5) {
                        0 => include,
                        1 => format!("#if X\n{include}\n#else\n#endif"),
                        2 => format!("/* a\n*/ {}", include.replace(' ', " \\\n ")),
                        3 => "// continued \\\n#include \"missing\"".into(),
                        _ => format!("at h{index} {}", lines.len() + 1),
                    };
                    lines.extend(piece.lines().map(str::to_owned));
                }
                lines.push("#endif".into());
                (format!("h{index}"), lines.join(random.choice(["\n", "\r\n", "\r"]).unwrap()))
            })
            .collect();

        let flattened = flat(&files).unwrap();
        let mut locate = flattened.map.locator();
        let text = std::str::from_utf8(&flattened.text).unwrap();
        let written = text.lines().zip(1..).filter(|(line, _)| line.starts_with("at "));
        for (text, line) in written {
            let place = locate(Position { file: "<kernel>", line, column: 1 });
            assert_eq!(text, format!("at {} {}", place.file.replace("main", "h0"), place.line));
            assert_eq!(place.text.as_deref(), Some(text));
        }
    }
}

#[test]
fn only_real_directives_are_followed() {
    for main in [
        "#include \"h\"",
        "  #  include<h> // why",
        "%:include \"./x/../h\"",
        "#/**/include/**/\"h\"",
        "char c = '\"'; char* s = \"/*\\\"\";\n#include \"h\"",
        "#define NAME \"h\"\n#include NAME",
    ] {
        let (text, unknown) = with_header(main, "HEADER");
        assert!(text.contains("HEADER") && unknown.is_none(), "{main}");
    }
    for main in ["// #include \"h\"", "/*\n#include \"h\"\n*/", "#define A \\\n#include \"h\""] {
        assert!(!with_header(main, "HEADER").0.contains("HEADER"), "{main}");
    }
}

#[test]
fn whatever_might_read_another_file_or_the_clock_is_unknown() {
    for main in [
        "#include <not_ours.h>",
        "#include PASTE(a, b)",
        "#if A\n#define N \"h\"\n#else\n#define N OTHER\n#endif\n#include N",
        "#include_next \"h\"",
        "#import \"h\"",
        "#embed \"h\"",
        "#inc\\\nlude \"h\"",
        "??=include \"h\"",
        "#define HAS(x) __has_include(x)",
        "constant char built[] = __DATE__;",
        "constant char built[] = __TIMESTAMP__;",
    ] {
        assert!(with_header(main, "").1.is_some(), "{main}");
    }
}

#[test]
fn a_header_is_left_out_only_where_it_surely_is_already() {
    let copies = |main: &str, header| with_header(main, header).0.matches("HEADER").count();
    let guarded = "#if !defined(G)\n#define G\nHEADER\n#endif";
    assert_eq!(copies("#include <h>\n#include <h>", guarded), 1);
    assert_eq!(copies("#include <h>\n#include <h>", "#pragma once\nHEADER"), 1);
    assert_eq!(copies("#include <h>\n#include <h>", "HEADER"), 2);
    assert_eq!(copies("#include <h>\n#undef G\n#include <h>", guarded), 2);
    assert_eq!(
        copies("#if A\n#include <h>\n#else\n#include <h>\n#endif\n#include <h>", guarded),
        3
    );
    assert_eq!(copies("#include <h>\n#include <h>", "#ifndef G\n#define G\n#endif\nHEADER"), 2);
    assert_eq!(
        copies("#include <h>\n#include <h>", "#ifndef G\n#define G\n#else\nHEADER\n#endif"),
        2
    );
}

#[test]
fn headers_that_all_include_each_other_are_copied_once() {
    let includes: String = (0..150).rev().map(|other| format!("#include \"h{other}\"\n")).collect();
    let files: Vec<_> =
        (0..150).map(|index| guarded(index, &format!("{includes}BODY\n"))).collect();
    let text = String::from_utf8(flat(&files).unwrap().text).unwrap();
    assert_eq!(text.matches("BODY").count(), 150);
}

#[test]
fn exponential_and_endless_includes_are_refused() {
    let chain = |count, times| -> Vec<_> {
        let text =
            |next| if next < count { format!("#include <h{next}>\n") } else { String::new() };
        (0..count).map(|index| (format!("h{index}"), text(index + 1).repeat(times))).collect()
    };
    assert!(flat(&chain(60, 2)).err().unwrap().to_string().contains("limit of 65536 includes"));
    assert!(flat(&chain(5000, 1)).err().unwrap().to_string().contains("more than 200 deep"));
}

#[test]
fn any_text_is_flattened_or_refused() {
    let pieces = [
        "\n#if A",
        "\n#ifndef G",
        "\n#define G",
        "\n#else",
        "\n#endif",
        "\n#pragma once",
        "\n#line 7",
        "\n#include <h>",
        "\n#if __has_include(<h>)",
        "\n# 1 \"x\"",
        "\n",
        "\r",
        "\\",
        "\"",
        "'",
        "/",
        "*",
        " ",
        "é",
        "#",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    let mut flattened = 0;
    for _ in 0..5000 {
        let text: String = (0..random.usize(..9)).map(|_| random.choice(pieces).unwrap()).collect();
        assert_eq!(blank_comments(text.as_bytes()).0.len(), text.len());
        match flat(&[("h".into(), text)]) {
            Ok(result) => flattened += usize::from(result.text.ends_with(b"\n")),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    assert!(flattened > 1000);
}

/// Quadratic work would take hours.
#[test]
fn huge_files_are_scanned() {
    for piece in ["\\ ", "\\\n", "/*/", "\"\\", "#define A\n", "#if A\n", "__"] {
        assert!(scan(format!("{}\n", piece.repeat(200_000)).as_bytes()).guard.is_none());
    }
    let nested = "#if A\n".repeat(100_000) + "#include <h>\n" + &"#endif\n".repeat(100_000);
    assert!(with_header(&nested, "HEADER").0.contains("HEADER"));
    let long = guarded(0, &"#undef A\n".repeat(200_000)).1;
    assert!(with_header(&"#include <h>\n".repeat(60_000), &long).0.len() < 2 * long.len());
}
