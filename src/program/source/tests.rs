use super::{Flattened, Headers, Input, blank_comments, flatten, scan::scan};
use crate::error::{Position, Result};

/// Flattens the first file, with all of them as headers. A probe reports nothing as reached.
fn flat(files: &[(String, String)]) -> Result<Flattened> {
    let in_memory = files.iter().map(|(name, text)| (name.clone(), text.clone().into_bytes()));
    let headers = Headers { in_memory: in_memory.collect(), ..Headers::default() };
    flatten(&[Input::text("main", files[0].1.as_bytes())], &headers, |_| Ok(Vec::new()))
}

fn with_header(main: &str, header: &str) -> (String, Option<&'static str>) {
    let files = [("main".into(), main.into()), ("h".into(), header.into())];
    let Flattened { text, unknown, .. } = flat(&files).unwrap();
    (String::from_utf8(text).unwrap(), unknown)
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
                    let include = format!("#include \"h{}\"", index + 1 + random.usize(..count));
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
fn a_guard_is_a_condition_around_the_whole_file() {
    let guard = |text: &str| scan(format!("{text}\n").as_bytes()).guard;
    for text in ["// c\n#ifndef G\n#if A\n#else\n#endif\n#endif // G", "#if !defined(G)\n#endif"] {
        assert_eq!(guard(text).as_deref(), Some("G"), "{text}");
    }
    for text in [
        "a\n#ifndef G\n#endif",
        "#ifndef G\n#endif\na",
        "#ifndef G\n#endif\n#ifndef G\n#endif",
        "#ifndef G\n#else\n#endif",
        "#if !defined(G) || A\n#endif",
    ] {
        assert_eq!(guard(text), None, "{text}");
    }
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
    for _ in 0..2000 {
        let text: String = (0..random.usize(..9)).map(|_| random.choice(pieces).unwrap()).collect();
        assert_eq!(blank_comments(text.as_bytes()).0.len(), text.len());
        match flat(&[("h".into(), text)]) {
            Ok(result) => flattened += usize::from(result.text.ends_with(b"\n")),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    assert!(flattened > 400);
}

/// Quadratic work would take hours.
#[test]
fn huge_files_are_scanned() {
    for piece in ["\\ ", "\\\n", "/*/", "\"\\", "#define A\n", "#if A\n", "__"] {
        assert!(scan(format!("{}\n", piece.repeat(200_000)).as_bytes()).guard.is_none());
    }
    let nested = "#if A\n".repeat(100_000) + "#include <h>\n" + &"#endif\n".repeat(100_000);
    assert!(with_header(&nested, "HEADER").0.contains("HEADER"));
}
