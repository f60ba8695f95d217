//! Lists the files of a folder for `safecl::embed!`.

use std::{
    collections::HashMap,
    env, fs, io,
    path::{Path, PathBuf},
};

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::LitStr;

/// No program can hold a larger file.
const MAX_BYTES: u64 = 64 << 20;

/// Two slices. One has an entry for each file, in the order of their paths: its path in the folder, a
/// number that it shares with links to it, and its bytes. The other has one for each link to a
/// folder: its path, and that of its target if that is in the folder too.
pub fn files(folder: &LitStr) -> syn::Result<TokenStream> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let root = root.join(folder.value());
    let mut listing = Listing::default();
    let problem = match listing.add_folder(&root, "") {
        Ok(()) if listing.entries.is_empty() => format!("`{}` has no source", root.display()),
        Ok(()) => {
            let Listing { entries, links, .. } = listing;
            return Ok(quote!((&[#(#entries),*], &[#(#links),*])));
        }
        Err(problem) => problem,
    };
    Err(syn::Error::new(folder.span(), format!("cannot embed `{}`: {problem}", folder.value())))
}

#[derive(Default)]
struct Listing {
    entries: Vec<TokenStream>,
    links: Vec<TokenStream>,
    /// By canonical path.
    numbers: HashMap<PathBuf, usize>,
    /// The canonical paths of the folders that are being listed.
    open_folders: Vec<PathBuf>,
}

impl Listing {
    fn add_folder(&mut self, folder: &Path, prefix: &str) -> Result<(), String> {
        let canonical = fs::canonicalize(folder).map_err(unreadable(folder))?;
        // A link may lead back up, and Cargo's `target` folder changes with every build.
        if self.open_folders.contains(&canonical)
            || (!prefix.is_empty() && folder.join("CACHEDIR.TAG").exists())
        {
            return Ok(());
        }
        let mut names = fs::read_dir(folder)
            .and_then(|entries| {
                entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()
            })
            .map_err(unreadable(folder))?;
        names.sort();
        self.open_folders.push(canonical);
        for name in names.iter().filter_map(|name| name.to_str()) {
            let (path, is_stray, name) =
                (folder.join(name), is_stray(name), format!("{prefix}{name}"));
            if path.is_dir() && path.is_symlink() {
                self.add_link(&path, &name).map_err(unreadable(&path))?;
            }
            if is_stray {
                continue;
            }
            if path.is_dir() {
                self.add_folder(&path, &format!("{name}/"))?;
            } else if path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES) {
                self.add_file(&path, &name).map_err(unreadable(&path))?;
            }
        }
        self.open_folders.pop();
        Ok(())
    }

    fn add_link(&mut self, path: &Path, name: &str) -> io::Result<()> {
        let target = fs::canonicalize(path)?;
        self.links.push(
            match target.strip_prefix(&self.open_folders[0]).ok().and_then(Path::to_str) {
                Some(target) => quote!((#name, ::core::option::Option::Some(#target))),
                None => quote!((#name, ::core::option::Option::None)),
            },
        );
        Ok(())
    }

    fn add_file(&mut self, path: &Path, name: &str) -> io::Result<()> {
        let number = *self.numbers.entry(fs::canonicalize(path)?).or_insert(self.entries.len());
        let bytes = fs::read(path)?;
        let path = std::path::absolute(path)?.display().to_string();
        // `include_bytes!` is what makes Cargo watch the file.
        let whole = quote!(::core::include_bytes!(#path));
        // A file with a NUL is refused if it is included, and its start is enough to say why.
        let bytes = match bytes.iter().position(|&byte| byte == 0) {
            Some(nul) => {
                let start = Literal::byte_string(&bytes[..=nul]);
                quote!({ const _: &[u8] = #whole; #start })
            }
            None => whole,
        };
        self.entries.push(quote!((#name, #number, #bytes)));
        Ok(())
    }
}

/// Whether the name is that of a hidden file, an editor's backup or Rust source. Nobody means to
/// ship those.
fn is_stray(name: &str) -> bool {
    name.starts_with(['.', '#'])
        || ["~", ".bak", ".orig", ".rs"].iter().any(|end| name.ends_with(end))
        || name.contains(char::is_control)
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> String {
    move |cause| format!("cannot read `{}`: {cause}", path.display())
}
