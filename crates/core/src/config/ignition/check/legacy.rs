//! What version 2 has, and the operator cannot turn into version 3.

use super::super::Record;
use super::Checker;

pub fn networkd<'a>(networkd: &Record<'a>, checker: &mut Checker<'a>) {
    let remedy = "Write NetworkManager's files under storage.files.";
    checker.report(networkd, "units", "is not supported by the operator", remedy);
}

pub fn filesystem<'a>(filesystem: &Record<'a>, checker: &mut Checker<'a>) {
    if filesystem.text("name") != "root" {
        let problem = "is not root, the only filesystem that the operator takes in version 2";
        checker.report(filesystem, "name", problem, "Use version 3.2.0.");
    } else if filesystem.has("mount") == filesystem.has("path") {
        checker.report(filesystem, "", "needs one of mount and path", "Remove the entry.");
    }
}

pub fn user<'a>(user: &Record<'a>, checker: &mut Checker<'a>) {
    if !checker.is_version_3() && user.text("name") != "core" {
        let problem = "is not core, the only user that the operator takes in version 2";
        checker.report(user, "name", problem, "Give the keys to core.");
    }
}
