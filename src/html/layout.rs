//! What all pages share.

use maud::{Markup, html};

use super::folder::{INDEX, PAGES, STYLE};
use crate::report::{Counter, percent};
use crate::search::stable_hash;

const MAX_NAME_LENGTH: usize = 80;
const HASH_DIGITS: usize = 12;

/// A name that is safe in a URL and on any file system. The hash keeps apart what differs only in case or symbols.
pub fn file_name(kind: &str, subject: &str) -> String {
    let readable = subject.split('(').next().unwrap_or_default().chars();
    let plain: String = readable.map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
    let hash = format!("{:016x}", stable_hash(0, subject).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    format!("{kind}-{}-{}.html", &plain[plain.len().saturating_sub(MAX_NAME_LENGTH)..], &hash[..HASH_DIGITS])
}

/// Whether [`file_name`] may have made it. A user's copy of a page has our mark, but not such a name.
pub fn is_file_name(name: &str) -> bool {
    let parts: Vec<&str> = name.strip_suffix(".html").unwrap_or_default().split('-').collect();
    matches!(parts[..], ["code" | "tests" | "search", _, hash] if hash.len() == HASH_DIGITS)
}

fn document(title: &str, style: &str, navigation: Markup, body: Markup) -> String {
    let page = html! {
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="stylesheet" href=(style);
            }
            body {
                nav { (navigation) }
                main { h1 { (title) } (body) }
            }
        }
    };
    page.into_string()
}

pub fn index_page(title: &str, body: Markup) -> String {
    document(title, &format!("{PAGES}/{STYLE}"), html! { b { "polywalk" } }, body)
}

/// `links` are the addresses and names of related pages.
pub fn inner_page(title: &str, links: &[(String, String)], body: Markup) -> String {
    let navigation = html! {
        b { "polywalk" }
        a href={ "../" (INDEX) } { "Summary" }
        @for (address, name) in links { a href=(address) { (name) } }
    };
    document(title, STYLE, navigation, body)
}

/// The cells of a table's row that show a coverage.
pub fn coverage_cells(counter: Counter) -> Markup {
    html! {
        @if counter.total == 0 {
            td.number.faint { "none" } td {}
        } @else {
            td.number { (counter.covered) "/" (counter.total) }
            td.meter { (bar(counter)) }
        }
    }
}

pub fn bar(counter: Counter) -> Markup {
    html! { span.bar { span style=(format!("width:{:.1}%", percent(counter))) {} } }
}

pub fn card(figure: &str, caption: &str) -> Markup {
    html! { div.card { b { (figure) } span { (caption) } } }
}
