//! The test harness takes `ignore` only when a test is compiled, so that is when this looks.

#[path = "../../src/programs.rs"]
mod programs;

use std::path::Path;

use proc_macro::{TokenStream, TokenTree};

/// Marks a test as ignored, with the reason, unless everything that it names is there. A name with
/// a slash is a path from the root of the checkout, and any other is a program.
///
/// It goes above `#[test]` or `#[rstest]`, or just above one `#[case]`.
#[proc_macro_attribute]
pub fn needs(names: TokenStream, test: TokenStream) -> TokenStream {
    let names = names.into_iter().filter_map(|token| match token {
        TokenTree::Literal(name) => Some(name.to_string().trim_matches('"').to_owned()),
        TokenTree::Punct(_) => None,
        other => panic!("expected a quoted path or program, and found {other}"),
    });
    let missing = Vec::from_iter(names.filter(|name| !is_there(name)));

    let mut tokens = Vec::from_iter(test);
    if !missing.is_empty() {
        // rstest would give an earlier attribute to the first case alone.
        let signature = tokens.iter().position(|token| matches!(token, TokenTree::Ident(_)));
        let at = signature.expect("a test is a function");
        let reason = format!("needs {}", missing.join(" and "));
        tokens.splice(at..at, code(&format!("#[ignore = {reason:?}]")));
    }
    // The Makefile lists what is there in this variable. Cargo compiles again when it changes.
    let watch = code(r#"const _: Option<&str> = option_env!("OPTIONAL_TEST_INPUTS");"#);
    watch.into_iter().chain(tokens).collect()
}

fn code(text: &str) -> TokenStream {
    text.parse().expect("the added code is Rust")
}

fn is_there(name: &str) -> bool {
    if name.contains('/') {
        root().join(name).exists()
    } else {
        programs::find_program(name).is_some()
    }
}

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}
