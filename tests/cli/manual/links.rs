//! The links of the manual must lead somewhere.

use std::collections::HashSet;
use std::path::PathBuf;

use super::page::{Page, assert_exist};

fn relative_links(page: &Page) -> Vec<&str> {
    page.links().filter(|link| !link.contains("://")).collect()
}

/// The file that a link leads to, and its anchor, which may be empty.
fn destination<'a>(page: &Page, link: &'a str) -> (PathBuf, &'a str) {
    match link.split_once('#').unwrap_or((link, "")) {
        ("", anchor) => (page.path.clone(), anchor),
        (file, anchor) => (page.path.with_file_name(file), anchor),
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    assert_exist(relative_links, |page, link| {
        let (path, anchor) = destination(page, link);
        path.exists() && (anchor.is_empty() || Page::read(path).anchors().any(|own| own == anchor))
    });
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read("README.md");
    let links = relative_links(&readme).into_iter();
    let linked: HashSet<_> = links.map(|link| destination(&readme, link).0).collect();
    for Page { path, .. } in Page::all() {
        let is_listed = linked.contains(&path) || path.ends_with("README.md");
        assert!(is_listed, "{path:?}");
    }
}
