//! Where a module's tests go.

use std::path::{Path, PathBuf};

use crate::host::{BuildTool, Module, text_or_nothing, tokens};

/// The folder that has polywalk's tests, or else one that has the user's, or else the first.
/// The error says why tests there would break the build.
pub fn test_folder_of(module: &Module) -> Result<PathBuf, String> {
    let folders = module.test_folders.iter();
    let folder = folders.min_by_key(|folder| (!folder.join(".polywalk").is_dir(), !folder.is_dir()));
    let folder = folder.ok_or("its build has no folder for tests. Name one with --out.")?;
    if let Some(sources) = module.sources.iter().find(|sources| folder.starts_with(sources) && !module.filters_sources)
    {
        let setting = match module.tool {
            BuildTool::Maven => "<testSourceDirectory>test</testSourceDirectory> to the <build>",
            BuildTool::Gradle => {
                "sourceSets { test { java.setSrcDirs(listOf(\"test\")) } }, or [\"test\"] in Groovy, to the end"
            }
        };
        let (folder, sources, file) = (folder.display(), sources.display(), module.build_file.display());
        return Err(format!(
            "its folder for tests, {folder}, is among its sources in {sources}. Add {setting} of {file}."
        ));
    }
    if module
        .encoding
        .as_ref()
        .is_some_and(|name| ["UTF-16", "UTF-32"].iter().any(|wide| name.to_uppercase().starts_with(wide)))
    {
        return Err("its sources are not in an encoding that includes ASCII, as the tests are.".to_owned());
    }
    let of_tests = module_name(folder);
    if of_tests.is_some() && module.sources.iter().all(|sources| module_name(sources) != of_tests) {
        return Err("its tests are a Java module of their own, which can't share a package with the code.".to_owned());
    }
    Ok(folder.clone())
}

fn module_name(sources: &Path) -> Option<String> {
    let source = text_or_nothing(&sources.join("module-info.java"));
    let words = tokens(&source).filter(|token| !token.is_comment()).map(|token| token.text);
    Some(words.skip_while(|word| *word != "module").take_while(|word| *word != "{").collect())
        .filter(|name: &String| !name.is_empty())
}
