//! The page of one method's search: its path tree, its coverage over time, and its walks.

use std::collections::VecDeque;

use maud::{Markup, html};
use rustc_hash::FxHashSet;

use super::walk::Walk;
use super::{code, layout, plot};
use crate::explain::Words;
use crate::search::Fate;

/// Those nearest to the root are shown.
const MAX_NODES: usize = 100;
const MAX_DEPTH: usize = 30;
/// The outermost are shown.
const MAX_DEFINITIONS: usize = 100;

pub fn page(words: &Words, key: u32, walks: &[Walk]) -> String {
    let (journal, target) = (words.journal, &words.subject.plan.target);
    let methods = words.subject.code.reachable(&words.subject.code.entries_of(target), |_| true);
    let own = methods.into_iter().filter(|&method| words.subject.code.contains(method));
    let total = own.map(|method| words.subject.code.map.methods()[method as usize].branches.len() as u32).sum();
    let shown = nearest_nodes(words);
    let body = html! {
        h2 { "Path tree" }
        p.faint {
            "Each line is a decision on the inputs. A path is all the decisions on the way to a leaf."
            @if shown.len() < journal.paths.len() { " Of " (journal.paths.len()) " nodes, " (shown.len()) " are shown." }
        }
        div.listing { ul.tree { @for root in journal.roots().filter(|root| shown.contains(root)) { (node(words, root, &shown)) } } }
        @for walk in walks { (walk.figure()) }
        (definitions(words))
        @if !journal.gains.is_empty() {
            h2 { "Coverage over time" }
            (plot::coverage_over_time(journal.gains.clone(), total, "It counts the methods that this one calls too."))
        }
    };
    // A method of a class that isn't to be covered has no listing.
    let listing = words
        .subject
        .code
        .contains(key)
        .then(|| (format!("{}#m{key}", code::page_name(&target.class)), "Code".to_owned()));
    layout::inner_page(&words.title(), listing.as_slice(), body)
}

/// Of the terms that the page has named so far.
fn definitions(words: &Words) -> Markup {
    let all = words.new_definitions();
    let shown = &all[all.len().saturating_sub(MAX_DEFINITIONS)..];
    html! {
        @if !all.is_empty() {
            h2 { "Shared terms" }
            @if shown.len() < all.len() { p.faint { "Of " (all.len()) " terms, the last " (shown.len()) " are shown." } }
            div.listing { @for definition in shown { code { (definition) } br; } }
        }
    }
}

fn nearest_nodes(words: &Words) -> FxHashSet<usize> {
    let mut pending: VecDeque<(usize, usize)> =
        words.journal.roots().take(MAX_NODES / 10).map(|root| (root, 0)).collect();
    let mut shown: FxHashSet<usize> = pending.iter().map(|(root, _)| *root).collect();
    while let Some((path, depth)) =
        pending.pop_front().filter(|&(_, depth)| depth < MAX_DEPTH && shown.len() < MAX_NODES)
    {
        for child in words.children(path).into_iter().take(MAX_NODES) {
            shown.insert(child);
            pending.push_back((child, depth + 1));
        }
    }
    shown
}

fn node(words: &Words, path: usize, shown: &FxHashSet<usize>) -> Markup {
    let (node, children) = (&words.journal.paths[path], words.children(path));
    let (fate, run) = words.fate(&node.fate);
    html! {
        li {
            @if let Some((_, constraint)) = node.link {
                code { (words.constraint(&constraint)) }
                @if let Some(place) = words.journal.places.get(&constraint) { " " small { (words.place(place)) } }
            } @else {
                b { (words.subject.plan.target.label()) }
            }
            @if !matches!(node.fate, Fate::Prefix) { " " span class={ "fate " (fate) } { (run.as_deref().unwrap_or(fate)) } }
            @if children.iter().any(|child| shown.contains(child)) {
                ul { @for &child in children.iter().filter(|child| shown.contains(child)) { (self::node(words, child, shown)) } }
            } @else if !children.is_empty() { " " span.fate { "goes on" } }
        }
    }
}
