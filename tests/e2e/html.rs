//! The HTML report, as headless Chromium sees it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{files_in, javac, run};

use crate::sandbox::{Outcome, Sandbox, fixture};

/// The page's document once it has loaded, and what it wrote to the console.
fn load(page: &Path) -> (String, Vec<String>) {
    let profile = tempfile::tempdir().unwrap();
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--enable-logging=stderr"]);
    // As root it won't start with its sandbox.
    chromium.args((cfg!(unix) && run(Command::new("id").arg("-u")).trim() == "0").then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", profile.path().display())).arg("--dump-dom").arg(page);
    let loaded = Outcome::from(chromium.output().expect("chromium is installed")).succeeds();
    (loaded.stdout, loaded.stderr.lines().filter(|line| line.contains(":CONSOLE")).map(str::to_owned).collect())
}

fn attributes<'a>(document: &'a str, name: &str) -> Vec<&'a str> {
    let tags = document.split('<').filter_map(|rest| rest.split('>').next());
    tags.filter_map(|tag| tag.split(&format!(" {name}=\"")).nth(1)?.split('"').next()).collect()
}

/// The text of a document, without its tags.
fn text(document: &str) -> String {
    let pieces = document.split('<').filter_map(|rest| Some(rest.split_once('>')?.1));
    pieces.collect::<String>().replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

struct Pages(BTreeMap<PathBuf, String>);

impl Pages {
    /// Loads each page, and checks that it runs nothing, is silent, and links only to what is there.
    fn load(folder: &Path) -> Pages {
        let mut pages = BTreeMap::new();
        for page in files_in(folder, "html") {
            let (document, console) = load(&page);
            assert!(console.is_empty(), "{}: {console:?}", page.display());
            assert!(
                document.contains("<h1>") && !document.contains("<script") && !document.contains("<img"),
                "{document}"
            );
            pages.insert(page.canonicalize().unwrap(), document);
        }
        for (page, document) in &pages {
            for link in attributes(document, "href") {
                let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
                let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
                let file = file.canonicalize().unwrap_or_else(|_| panic!("{link} in {} leads nowhere", page.display()));
                assert!(anchor.is_empty() || attributes(&pages[&file], "id").contains(&anchor), "{link} has no anchor");
            }
        }
        Pages(pages)
    }

    fn named(&self, start: &str) -> &str {
        let is_named = |page: &Path| page.file_name().unwrap().to_str().unwrap().starts_with(start);
        self.0.iter().find(|(page, _)| is_named(page)).unwrap_or_else(|| panic!("no page {start}")).1
    }
}

#[track_caller]
fn assert_shows(document: &str, parts: &[&str]) {
    let text = text(document);
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[test]
fn the_browser_hears_a_pages_console() {
    let sandbox = Sandbox::new();
    sandbox.write("noisy.html", "<script>console.error('heard')</script>");
    assert!(load(&sandbox.path("noisy.html")).1.concat().contains("heard"));
}

#[test]
fn branches_lead_to_their_tests_and_verdicts() {
    let sandbox = Sandbox::with_fixture("explain", "src");
    let report = sandbox.report("generate src/Shapes.java#nested src/Shapes.java#ring --html html --axes y,x");
    let pages = Pages::load(&sandbox.path("html"));
    assert_shows(pages.named("index"), &["Shapes.java:10", "ArithmeticException", "by solving"]);

    let code = pages.named("code-Shapes");
    assert_shows(code, &["return 100 / y;", "x < 5 infeasible for any caller", "not asked for"]);
    let tests = pages.named("tests-Shapes");
    let chips: Vec<&str> = code.split("<a class=\"chip hit\"").skip(1).collect();
    assert_eq!(report["branches"]["covered"], chips.len());
    for chip in chips {
        let (anchor, title) = (chip.split(['#', '"']).nth(2).unwrap(), chip.split('"').nth(3).unwrap());
        let test = tests.split(&format!("id=\"{anchor}\"")).nth(1).unwrap().split("class=\"block\"").next().unwrap();
        assert_shows(&format!("<{test}"), &[title.lines().last().unwrap()]);
    }

    assert_shows(pages.named("search-Shapes_nested"), &["x < 5 line 7 infeasible", "throws ArithmeticException"]);
    let ring = pages.named("search-Shapes_ring");
    assert_shows(ring, &["Polytope", "x + y > 20.0", "Math.sin(x)"]);
    let classes = attributes(ring, "class");
    assert!(
        ["outside", "e0", "e7", "trail", "first", "last"].iter().all(|class| classes.contains(class)),
        "{classes:?}"
    );
    let titles: Vec<&str> =
        ring.split("<text class=\"title\"").skip(1).map(|rest| rest.split(['>', '<']).nth(1).unwrap()).collect();
    assert_eq!(titles[..2], ["y", "x"]);
}

#[test]
fn a_walk_shows_its_polytope_moves_rejected_neighbours_and_tabu_marks() {
    let sandbox = Sandbox::with_fixture("explain", "src");
    let strip = "x >= 0 && x <= 100 && y - x >= 10 && y - x <= 14";
    let body = format!("return {strip} && x * Math.sin(y / 4) + y * Math.cos(x / 3) > 180;");
    sandbox.write("src/Strip.java", format!("class Strip {{ static boolean has(double x, double y) {{ {body} }} }}"));
    for solver in ["walk", "walk-2014"] {
        let flags = format!("--solver {solver} --strategy dfs --html {solver}");
        sandbox.run(&format!("generate src/Strip.java {flags}")).succeeds();
        let pages = Pages::load(&sandbox.path(solver));
        let page = pages.named("search-Strip_has");
        let picture = page.split("<svg").nth(1).unwrap().split("</svg>").next().unwrap();
        let classes = attributes(picture, "class");
        let marks = ["polytope", "heads", "move", "rejected", "tabu"];
        assert!(marks.iter().all(|mark| classes.iter().any(|class| class.starts_with(mark))), "{solver}: {classes:?}");
        // The strip is a parallelogram, and the frame may cut its ends off.
        let corners = picture.split("class=\"polytope\" points=\"").nth(1).unwrap().split('"').next().unwrap();
        assert!((4..=6).contains(&corners.split_whitespace().count()), "{corners}");
        assert_shows(page, &["rejected neighbour", "becomes tabu"]);
    }
}

#[test]
fn markup_in_names_and_strings_stays_text() {
    let (sandbox, classes) = (Sandbox::with_fixture("explain", "lib"), tempfile::tempdir().unwrap());
    javac(&sandbox.jdk, &[fixture("explain/odd/Markup.java")], &[], classes.path());
    // A class file can hold names that no source can.
    let mut class = fs::read(classes.path().join("odd/Markup.class")).unwrap();
    let (old, new) = ("renamedInTheClassFileToSomeMarkup", "\" onload=\"console,error(1)\" &lt '");
    let at = class.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
    class[at..at + old.len()].copy_from_slice(new.as_bytes());
    sandbox.write("classes/odd/Markup.class", class);

    sandbox.run("generate classes --html bytecode").succeeds();
    let pages = Pages::load(&sandbox.path("bytecode"));
    let (result, message) =
        ("</span><script>console.error('result')</script>", "<img src=x onerror=console.error('message')>");
    assert_shows(pages.named("index"), &[message]);
    assert_shows(pages.named("code"), &["Bytecode", "mul int", new, result, message]);
    assert_shows(pages.named("tests"), &[result]);
    assert_shows(pages.named("search"), &[result]);
    assert!(pages.0.values().all(|document| attributes(document, "onload").is_empty()));

    sandbox.run("generate classes --html source --sources lib").succeeds();
    let (document, console) = load(&files_in(&sandbox.path("source/pages"), "html")[0]);
    assert_shows(&document, &["</pre></td></table><script>console.error(\"comment\")</script>"]);
    assert!(console.is_empty() && !document.contains("<script"));
}

#[test]
fn the_report_changes_no_test_and_repeats_itself() {
    let sandbox = Sandbox::with_fixture("explain", "src");
    let plain = sandbox.report("generate src --out plain");
    assert_eq!(plain, sandbox.report("generate src --out watched --html one --jobs 1"));
    assert_eq!(sandbox.written("plain"), sandbox.written("watched"));
    sandbox.run("generate src --out again --html two --jobs 3").succeeds();
    let contents = |folder| files_in(&sandbox.path(folder), "html").into_iter().map(|page| fs::read(page).unwrap());
    assert!(contents("one").eq(contents("two")));
}

#[test]
fn only_our_own_files_are_replaced_or_removed() {
    let sandbox = Sandbox::with_fixture("explain", "src");
    sandbox.write("site/index.html", "mine");
    sandbox
        .run("generate src/Shapes.java#nested --html site")
        .is_refused_with(&["index.html", "not written by polywalk"]);
    sandbox.run("generate src/Shapes.java#nested --html site/index.html").is_refused_with(&["not a folder"]);
    assert!(sandbox.read("site/index.html") == "mine" && !sandbox.path("polywalk-tests").exists());

    sandbox.run("generate src/Shapes.java#nested --html html").succeeds();
    let [code, search, _] = &files_in(&sandbox.path("html/pages"), "html")[..] else { panic!("three pages") };
    fs::copy(search, sandbox.path("html/pages/kept.html")).unwrap();
    sandbox.run("generate src/Shapes.java#count --html html").succeeds();
    assert!(!search.exists() && sandbox.path("html/pages/kept.html").exists());

    fs::write(code, "mine").unwrap();
    let index = sandbox.read("html/index.html");
    sandbox.run("generate src/Shapes.java#menu --html html").is_refused_with(&["code-Shapes", "left alone"]);
    assert_eq!((fs::read_to_string(code).unwrap(), sandbox.read("html/index.html")), ("mine".to_owned(), index));
}
