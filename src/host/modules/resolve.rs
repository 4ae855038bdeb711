//! From a specifier to a file, with oxc_resolver, and from its failures to node's errors.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::error::outside_subset;
use oxc_resolver::{ModuleType, PackageType, Resolution, ResolveError, ResolveOptions, Resolver};

use super::{Loaded, throw};
use crate::host::source::Unreadable;
use crate::host::{Host, library};

/// They share one cache, so each `package.json` is read once.
pub(super) struct Resolvers {
    require: Resolver,
    import: Resolver,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Require,
    Import,
}

pub(super) enum Found {
    File(PathBuf),
    /// One of node's modules, which fanjet may lack. Its name starts with `node:`.
    Builtin(String),
    Nothing,
}

pub(super) enum Format {
    CommonJs,
    Module,
    Json,
    /// Its syntax decides.
    Undeclared,
}

impl Resolvers {
    fn new() -> Resolvers {
        let options = |condition: &str| ResolveOptions {
            condition_names: ["node", "module-sync", condition].map(String::from).into(),
            fully_specified: condition == "import",
            node_path: condition == "require",
            builtin_modules: true,
            module_type: true,
            ..ResolveOptions::default()
        };
        let require = Resolver::new(options("require"));
        Resolvers { import: require.clone_with_options(options("import")), require }
    }
}

fn ask(vm: &mut Vm, way: Way, folder: &Path, specifier: &str) -> std::result::Result<Resolution, ResolveError> {
    let loaded = vm.extension::<Loaded>();
    let resolvers = loaded.resolvers.get_or_init(Resolvers::new);
    let resolver = if way == Way::Import { &resolvers.import } else { &resolvers.require };
    let answer = resolver.resolve(folder, specifier);
    if !matches!(answer, Err(ResolveError::NotFound(_))) || !vm.extension::<Host>().may_write.get() {
        return answer;
    }
    // The script may have written the file since the resolver found it missing.
    resolver.clear_cache();
    resolver.resolve(folder, specifier)
}

/// The path of a source's name. Code that has no file is in the working directory.
pub(super) fn absolute(name: &str) -> PathBuf {
    std::path::absolute(name).unwrap_or_else(|_| name.into())
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The file that the command line names.
pub(crate) fn find_main(vm: &mut Vm, given: &Path) -> std::result::Result<PathBuf, Unreadable> {
    let error = match given.metadata() {
        Ok(metadata) if metadata.is_dir() => ErrorKind::IsADirectory.into(),
        // A pipe such as /dev/stdin has no real path.
        Ok(_) => return Ok(given.canonicalize().unwrap_or_else(|_| given.to_owned())),
        Err(error) => error,
    };
    let found = ask(vm, Way::Require, Path::new("/"), &absolute(&given.to_string_lossy()).to_string_lossy());
    found.map(Resolution::into_path_buf).map_err(|_| Unreadable::new(given.display(), &error))
}

/// What node takes a file for, by its ending or else by the nearest `package.json`.
pub(super) fn format(vm: &mut Vm, path: &Path) -> Result<Format> {
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("mjs" | "mts") => return Ok(Format::Module),
        Some("cjs" | "cts") => return Ok(Format::CommonJs),
        Some("json") => return Ok(Format::Json),
        Some("js" | "ts") | None => {}
        Some(_) => return Ok(Format::Undeclared),
    }
    // Making a resolver reads several files, which a lone script need not wait for.
    let is_first = vm.extension::<Loaded>().resolvers.get().is_none();
    if is_first && !path.ancestors().skip(1).any(|folder| folder.join("package.json").exists()) {
        return Ok(Format::Undeclared);
    }
    let name = format!("./{}", path.file_name().unwrap_or_default().display());
    let file = match ask(vm, Way::Import, folder_of(path), &name) {
        Ok(file) => file,
        Err(error @ ResolveError::Json(_)) => return Err(throw_failure(vm, error, &name, path)),
        Err(_) => return Ok(Format::Undeclared),
    };
    Ok(match file.module_type() {
        Some(ModuleType::Module) => Format::Module,
        Some(_) => Format::CommonJs,
        None if path.extension().is_some() => Format::Undeclared,
        None if file.package_json().and_then(|it| it.r#type()) == Some(PackageType::Module) => Format::Module,
        None => Format::Undeclared,
    })
}

/// What `specifier` means in the file `importer`.
pub(super) fn resolve(vm: &mut Vm, way: Way, importer: &Path, specifier: &str) -> Result<Found> {
    match ask(vm, way, folder_of(importer), specifier) {
        // Only an import takes a URL, and only a URL has a query.
        Ok(_) if way == Way::Require && specifier.starts_with("file:") => Ok(Found::Nothing),
        Ok(file) if way == Way::Require && file.query().or(file.fragment()).is_some() => Ok(Found::Nothing),
        Ok(file) => Ok(Found::File(file.into_path_buf())),
        Err(ResolveError::Builtin { resolved, .. }) => Ok(Found::Builtin(resolved)),
        Err(ResolveError::NotFound(_) | ResolveError::Specifier(_)) => Ok(Found::Nothing),
        Err(error) => Err(throw_failure(vm, error, specifier, importer)),
    }
}

fn throw_failure(vm: &mut Vm, error: ResolveError, specifier: &str, importer: &Path) -> Thrown {
    let has_forbidden_step = specifier.split('/').any(|step| matches!(step, "." | ".." | "node_modules"));
    let (code, problem) = match &error {
        ResolveError::PackagePathNotExported { subpath, package_json_path, .. } => {
            let package = package_json_path.display();
            let problem = match &**subpath {
                "." => format!("No \"exports\" main defined in {package}"),
                _ => format!("Package subpath '{subpath}' is not defined by \"exports\" in {package}"),
            };
            ("ERR_PACKAGE_PATH_NOT_EXPORTED", problem)
        }
        ResolveError::PackageImportNotDefined(..) => ("ERR_PACKAGE_IMPORT_NOT_DEFINED", error.to_string()),
        ResolveError::InvalidPackageTarget(.., package) if has_forbidden_step => {
            let problem =
                format!("Invalid module \"{specifier}\": it is no match for a pattern in {}", package.display());
            ("ERR_INVALID_MODULE_SPECIFIER", problem)
        }
        ResolveError::InvalidPackageTarget(..) => ("ERR_INVALID_PACKAGE_TARGET", error.to_string()),
        ResolveError::Json(json) => {
            ("ERR_INVALID_PACKAGE_CONFIG", format!("Invalid package config {} ({json})", json.path.display()))
        }
        ResolveError::InvalidPackageConfig(_)
        | ResolveError::InvalidPackageConfigDefault(_)
        | ResolveError::InvalidPackageConfigDirectory(_) => ("ERR_INVALID_PACKAGE_CONFIG", error.to_string()),
        ResolveError::InvalidModuleSpecifier(..) => ("ERR_INVALID_MODULE_SPECIFIER", error.to_string()),
        _ => ("ERR_MODULE_NOT_FOUND", format!("Cannot find module '{specifier}' ({error})")),
    };
    throw(vm, code, &format!("{problem} imported from {}", importer.display()))
}

/// The exports of the module for a `Found::Builtin`.
pub(super) fn builtin(vm: &mut Vm, name: &str) -> Result<Value> {
    match library::builtin_module(vm, name)? {
        Some(exports) => Ok(exports),
        None => Err(throw(vm, "ERR_UNKNOWN_BUILTIN_MODULE", &outside_subset(format!("The module '{name}'")))),
    }
}
