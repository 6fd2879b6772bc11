//! Reads a crate's source, and finds which names of the crate root each module uses.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree};

/// A module's use of `crate::name`, whether it is written so or with `super`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// The path of the module that has the use. It is never empty.
    pub module: Vec<String>,
    pub name: String,
}

#[derive(Default)]
pub struct Crate {
    pub top_modules: BTreeSet<String>,
    pub imports: BTreeSet<Import>,
    /// For each name that the root imports, the first segment of the path that it comes from.
    re_exports: BTreeMap<String, String>,
    src: PathBuf,
    /// The path of the module that is being visited.
    module: Vec<String>,
}

impl Crate {
    /// Reads `lib.rs` in the folder `src`, and every module under it, whatever its `cfg`.
    pub fn read(src: &Path) -> Self {
        let mut source = Self { src: src.into(), ..Self::default() };
        source.read_file(&src.join("lib.rs"));
        source
    }

    /// Returns the top module that `crate::name` is, or that the root re-exports it from.
    pub fn defining_module(&self, name: &str) -> Option<&str> {
        let module = self.top_modules.get(name);
        module.or_else(|| self.top_modules.get(self.re_exports.get(name)?)).map(String::as_str)
    }

    fn read_file(&mut self, path: &Path) {
        let name = path.display();
        let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{name}: {error}"));
        self.visit_file(&syn::parse_file(&text).unwrap_or_else(|error| panic!("{name}: {error}")));
    }

    /// Turns a path that starts with `crate`, `self` or `super` into one from the crate root.
    fn resolve(&self, path: &[String]) -> Vec<String> {
        let mut resolved = self.module.clone();
        for segment in path {
            match segment.as_str() {
                "crate" => resolved.clear(),
                "super" => drop(resolved.pop()),
                "self" => {}
                _ => resolved.push(segment.clone()),
            }
        }
        resolved
    }

    /// Records a path. One with no such start resolves inside its own layer, and so does no harm.
    fn record(&mut self, path: &[String]) {
        if let Some(name) = self.resolve(path).into_iter().next()
            && !self.module.is_empty()
        {
            self.imports.insert(Import { module: self.module.clone(), name });
        }
    }

    fn visit_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let joined = |segment: &dyn ToString| [prefix, &[segment.to_string()]].concat();
        let (path, name) = match tree {
            UseTree::Path(path) => return self.visit_tree(&joined(&path.ident), &path.tree),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.visit_tree(prefix, item));
            }
            UseTree::Name(leaf) => (joined(&leaf.ident), leaf.ident.to_string()),
            UseTree::Rename(leaf) => (joined(&leaf.ident), leaf.rename.to_string()),
            UseTree::Glob(_) => (joined(&"*"), "*".into()),
        };
        match self.resolve(&path).into_iter().next() {
            Some(first) if self.module.is_empty() => drop(self.re_exports.insert(name, first)),
            Some(_) => self.record(&path),
            // Another name for the root gives as much as `crate::*` does.
            None => self.record(&["crate".into(), "*".into()]),
        }
    }

    /// Finds the paths in the tokens of a macro or an attribute, which `syn` leaves unparsed.
    /// `prefix` is the `a::b::` before the braces, if the tokens are those of `a::b::{…}`.
    fn visit_tokens(&mut self, prefix: &[String], tokens: TokenStream) {
        let (mut path, mut colons) = (prefix.to_vec(), 0);
        for token in tokens {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') {
                colons += 1;
                continue;
            }
            if std::mem::take(&mut colons) != 2 {
                path = prefix.to_vec();
            }
            match token {
                TokenTree::Ident(segment) => {
                    path.push(segment.to_string());
                    self.record(&path);
                }
                TokenTree::Group(group) => self.visit_tokens(&path, group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }
}

impl Visit<'_> for Crate {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        self.module.push(item.ident.to_string());
        self.top_modules.insert(self.module[0].clone());
        if item.content.is_some() {
            visit::visit_item_mod(self, item);
        } else {
            let folder = self.src.join(self.module.join("/"));
            let file = folder.with_extension("rs");
            self.read_file(&if file.exists() { file } else { folder.join("mod.rs") });
        }
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.visit_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.record(&Vec::from_iter(path.segments.iter().map(|one| one.ident.to_string())));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_tokens(&[], call.tokens.clone());
        visit::visit_macro(self, call);
    }

    /// Serde's attributes give paths as strings. Doc comments are no lists, and never come here.
    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        self.visit_tokens(&[], list.tokens.clone());
        for token in list.tokens.clone() {
            if let Ok(text) = syn::parse2::<syn::LitStr>(token.into())
                && let Ok(path) = text.parse()
            {
                self.visit_path(&path);
            }
        }
    }
}
