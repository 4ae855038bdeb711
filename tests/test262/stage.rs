//! Writes one run of a case into a folder of its own, where every `.js` file is an ES module.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::suite::Case;

/// Imports a test from a classic script, so that the harness is in the global scope by then.
const IMPORTER: &str = "(async (exit) => {
  try {
    await import(FILE);
  } catch (error) {
    console.error(`${error?.constructor?.name}: ${error?.message}`);
    exit(1);
  }
})(process.exit);";

/// The script to run after the harness.
pub fn stage(case: &Case, strict: bool, checkout: &Path, folder: &Path) -> io::Result<PathBuf> {
    let original = checkout.join("test").join(&case.name);
    let file_name = original.file_name().expect("a case is a file");
    fs::create_dir_all(folder)?;
    if case.is_module || case.text.contains("import") {
        fs::write(folder.join("package.json"), r#"{ "type": "module" }"#)?;
        copy_imports(case.text.as_bytes(), original.parent().expect("a case is in a folder"), folder)?;
    }
    let script = folder.join(file_name);
    fs::write(&script, format!("{}{}", if strict { "\"use strict\";" } else { "" }, case.text))?;
    if !case.is_module {
        return Ok(script);
    }
    let importer = folder.join("importer.js");
    fs::write(&importer, IMPORTER.replace("FILE", &format!("'./{}'", file_name.display())))?;
    Ok(importer)
}

/// Copies each neighbour that the text names as `./NAME`, and those that they name.
fn copy_imports(text: &[u8], from: &Path, to: &Path) -> io::Result<()> {
    for rest in String::from_utf8_lossy(text).split("./").skip(1) {
        let name = rest.split(['\'', '"', '`']).next().unwrap_or_default();
        if !name.contains('/') && from.join(name).is_file() && !to.join(name).exists() {
            let bytes = fs::read(from.join(name))?;
            fs::write(to.join(name), &bytes)?;
            copy_imports(&bytes, from, to)?;
        }
    }
    Ok(())
}
