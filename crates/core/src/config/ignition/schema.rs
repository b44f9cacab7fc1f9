//! Every field of Ignition's format, from version 2.0.0 to 3.5.0, and the terms that describe them.

use self::Entries::{Repeatable, Unique, UniqueAmongSiblings};
use super::check::{Checker, devices, legacy, nodes, nothing, resource, systemd};
use super::{Record, Version};
use crate::json::same_bytes;

const V2_1: Version = Version::V2_1;
const V2_2: Version = Version::V2_2;
const V3_0: Version = Version::V3_0;
const V3_1: Version = Version::V3_1;
const V3_2: Version = Version::V3_2;
const V3_3: Version = Version::V3_3;
const V3_4: Version = Version::V3_4;
const V3_5: Version = Version::V3_5;

const fn text(name: &'static str) -> Field {
    Field::new(name, Form::Text)
}

const fn body(name: &'static str) -> Field {
    Field::new(name, Form::Body)
}

const fn flag(name: &'static str) -> Field {
    Field::new(name, Form::Flag)
}

const fn number(name: &'static str) -> Field {
    Field::new(name, Form::Number)
}

const fn record(name: &'static str, shape: &'static Shape) -> Field {
    Field::new(name, Form::Record(shape))
}

const fn texts(name: &'static str, entries: Entries) -> Field {
    Field::new(name, Form::Texts(entries))
}

const fn records(name: &'static str, shape: &'static Shape, entries: Entries) -> Field {
    Field::new(name, Form::Records(shape, entries))
}

const fn section(check: Check, fields: &'static [Field]) -> Shape {
    Shape { identity: Identity::None, fields, check }
}

const fn named(noun: &'static str, field: &'static str) -> Identity {
    Identity::Named { noun, field }
}

pub(super) static CONFIG: Shape = section(
    systemd::paths_are_free,
    &[
        record("ignition", &IGNITION),
        record("storage", &STORAGE),
        record("systemd", &SYSTEMD),
        record("passwd", &PASSWD),
        record("kernelArguments", &KERNEL_ARGUMENTS).since(V3_3),
        record("networkd", &NETWORKD).only_in_version_2(),
    ],
);

static IGNITION: Shape = section(
    nothing,
    &[
        text("version"),
        record("config", &INCLUDES),
        record("proxy", &PROXY).since(V3_1),
        record("security", &SECURITY).since(V2_2),
        record("timeouts", &TIMEOUTS).since(V2_1),
    ],
);

static INCLUDES: Shape = section(
    resource::includes,
    &[
        records("merge", &REFERENCE, Unique).since(V3_0),
        records("append", &REFERENCE, Unique).only_in_version_2(),
        record("replace", &REFERENCE),
    ],
);

static PROXY: Shape =
    section(resource::proxy, &[text("httpProxy"), text("httpsProxy"), texts("noProxy", Unique)]);

static SECURITY: Shape = section(nothing, &[record("tls", &TLS)]);

static TLS: Shape =
    section(resource::tls, &[records("certificateAuthorities", &REFERENCE, Unique)]);

static TIMEOUTS: Shape = section(nothing, &[number("httpResponseHeaders"), number("httpTotal")]);

static REFERENCE: Shape = Shape {
    identity: Identity::Hidden { field: "source" },
    check: resource::resource,
    fields: &[
        body("source"),
        text("compression").since(V3_1),
        record("verification", &VERIFICATION),
        records("httpHeaders", &HEADER, Unique).since(V3_1),
    ],
};

pub(super) static CONTENTS: Shape = section(
    resource::resource,
    &[
        body("source"),
        text("compression"),
        record("verification", &VERIFICATION),
        records("httpHeaders", &HEADER, Unique).since(V3_1),
    ],
);

static VERIFICATION: Shape = section(resource::verification, &[text("hash")]);

pub(super) static HEADER: Shape = Shape {
    identity: Identity::Hidden { field: "name" },
    check: resource::header,
    fields: &[text("name"), text("value")],
};

static KERNEL_ARGUMENTS: Shape = section(
    nothing,
    &[texts("shouldExist", UniqueAmongSiblings), texts("shouldNotExist", UniqueAmongSiblings)],
);

static STORAGE: Shape = section(
    nodes::storage,
    &[
        records("files", &FILE, UniqueAmongSiblings),
        records("directories", &DIRECTORY, UniqueAmongSiblings).since(V2_1),
        records("links", &LINK, UniqueAmongSiblings).since(V2_1),
        records("disks", &DISK, Unique),
        records("filesystems", &FILESYSTEM, Unique).since(V3_0),
        records("filesystems", &NAMED_FILESYSTEM, Unique).only_in_version_2(),
        records("luks", &LUKS, Unique).since(V3_2),
        records("raid", &RAID, Unique),
    ],
);

pub(super) static FILE: Shape = Shape {
    identity: named("file", "path"),
    check: nodes::file,
    fields: &[
        record("contents", &CONTENTS),
        number("mode"),
        flag("overwrite").since(V2_2),
        text("path"),
        record("user", &OWNER),
        record("group", &OWNER),
        records("append", &CONTENTS, Repeatable).since(V3_0),
        flag("append").since(V2_2).only_in_version_2(),
        text("filesystem").only_in_version_2(),
    ],
};

pub(super) static DIRECTORY: Shape = Shape {
    identity: named("directory", "path"),
    check: nodes::directory,
    fields: &[
        text("path"),
        number("mode"),
        flag("overwrite").since(V2_2),
        record("user", &OWNER),
        record("group", &OWNER),
        text("filesystem").only_in_version_2(),
    ],
};

pub(super) static LINK: Shape = Shape {
    identity: named("link", "path"),
    check: nodes::link,
    fields: &[
        text("path"),
        text("target"),
        flag("hard"),
        flag("overwrite").since(V2_2),
        record("user", &OWNER),
        record("group", &OWNER),
        text("filesystem").only_in_version_2(),
    ],
};

pub(super) static OWNER: Shape = section(nodes::owner, &[number("id"), text("name").since(V2_1)]);

static DISK: Shape = Shape {
    identity: named("disk", "device"),
    check: devices::disk,
    fields: &[text("device"), flag("wipeTable"), records("partitions", &PARTITION, Unique)],
};

static PARTITION: Shape = Shape {
    identity: Identity::Partition,
    check: devices::partition,
    fields: &[
        text("label"),
        number("number"),
        text("guid").since(V2_1),
        text("typeGuid"),
        number("sizeMiB").since(V3_0),
        number("startMiB").since(V3_0),
        flag("shouldExist").since(V3_0),
        flag("wipePartitionEntry").since(V3_0),
        flag("resize").since(V3_2),
        number("size").only_in_version_2(),
        number("start").only_in_version_2(),
    ],
};

static FILESYSTEM: Shape = Shape {
    identity: named("filesystem", "device"),
    check: devices::filesystem,
    fields: &[
        text("device"),
        text("format"),
        text("label"),
        text("path"),
        text("uuid"),
        flag("wipeFilesystem"),
        texts("options", Repeatable),
        texts("mountOptions", Repeatable).since(V3_1),
    ],
};

static NAMED_FILESYSTEM: Shape = Shape {
    identity: named("filesystem", "name"),
    check: legacy::filesystem,
    fields: &[text("name"), text("path"), record("mount", &MOUNT)],
};

static MOUNT: Shape = section(
    nothing,
    &[
        text("device"),
        text("format"),
        record("create", &MOUNT_CREATION),
        text("label").since(V2_1),
        text("uuid").since(V2_1),
        flag("wipeFilesystem").since(V2_1),
        texts("options", Repeatable).since(V2_1),
    ],
);

static MOUNT_CREATION: Shape = section(nothing, &[flag("force"), texts("options", Repeatable)]);

static LUKS: Shape = Shape {
    identity: named("volume", "name"),
    check: devices::luks,
    fields: &[
        text("name"),
        text("device"),
        text("label"),
        text("uuid"),
        flag("wipeVolume"),
        record("clevis", &CLEVIS),
        record("keyFile", &CONTENTS),
        texts("options", Repeatable),
        flag("discard").since(V3_4),
        texts("openOptions", Unique).since(V3_4),
        record("cex", &CEX).since(V3_5),
    ],
};

static CLEVIS: Shape = section(
    nothing,
    &[
        record("custom", &CUSTOM_PIN),
        records("tang", &TANG, Unique),
        number("threshold"),
        flag("tpm2"),
    ],
);

static CUSTOM_PIN: Shape =
    section(devices::custom_pin, &[text("pin"), text("config"), flag("needsNetwork")]);

static TANG: Shape = Shape {
    identity: Identity::Hidden { field: "url" },
    check: devices::tang,
    fields: &[text("url"), text("thumbprint"), text("advertisement").since(V3_4)],
};

static CEX: Shape = section(nothing, &[flag("enabled")]);

static RAID: Shape = Shape {
    identity: named("array", "name"),
    check: devices::raid,
    fields: &[
        text("name"),
        text("level"),
        number("spares"),
        texts("devices", Unique),
        texts("options", Repeatable).since(V2_2),
    ],
};

static SYSTEMD: Shape = section(nothing, &[records("units", &UNIT, Unique)]);

static NETWORKD: Shape = section(legacy::networkd, &[records("units", &NETWORK_UNIT, Repeatable)]);

static NETWORK_UNIT: Shape = section(nothing, &[text("name"), body("contents")]);

pub(super) static UNIT: Shape = Shape {
    identity: named("unit", "name"),
    check: systemd::unit,
    fields: &[
        body("contents"),
        flag("enabled").since(V2_1),
        text("name"),
        flag("mask"),
        records("dropins", &DROPIN, Unique),
        flag("enable").only_in_version_2(),
    ],
};

static DROPIN: Shape = Shape {
    identity: named("drop-in", "name"),
    check: systemd::dropin,
    fields: &[body("contents"), text("name")],
};

static PASSWD: Shape =
    section(nothing, &[records("users", &USER, Unique), records("groups", &GROUP, Unique)]);

pub(super) static USER: Shape = Shape {
    identity: named("user", "name"),
    check: legacy::user,
    fields: &[
        text("name"),
        text("passwordHash"),
        texts("sshAuthorizedKeys", Unique),
        text("gecos").since(V2_1),
        texts("groups", Unique).since(V2_1),
        text("homeDir").since(V2_1),
        flag("noCreateHome").since(V2_1),
        flag("noLogInit").since(V2_1),
        flag("noUserGroup").since(V2_1),
        text("primaryGroup").since(V2_1),
        text("shell").since(V2_1),
        flag("system").since(V2_1),
        number("uid").since(V2_1),
        flag("shouldExist").since(V3_2),
        record("create", &USER_CREATION).only_in_version_2(),
    ],
};

static USER_CREATION: Shape = section(
    nothing,
    &[
        text("gecos"),
        texts("groups", Repeatable),
        text("homeDir"),
        flag("noCreateHome"),
        flag("noLogInit"),
        flag("noUserGroup"),
        text("primaryGroup"),
        text("shell"),
        flag("system"),
        number("uid"),
    ],
);

static GROUP: Shape = Shape {
    identity: named("group", "name"),
    check: nothing,
    fields: &[
        text("name"),
        number("gid"),
        text("passwordHash"),
        flag("system"),
        flag("shouldExist").since(V3_2),
    ],
};

/// One sort of object in a config.
pub(in crate::config) struct Shape {
    pub(super) identity: Identity,
    pub(super) fields: &'static [Field],
    /// What must hold between its fields.
    pub(super) check: Check,
}

pub(super) type Check = for<'a> fn(&Record<'a>, &mut Checker<'a>);

/// What tells one entry of a list from the others.
#[derive(Clone, Copy)]
pub(super) enum Identity {
    None,
    /// A path or a name, which messages show after the noun.
    Named {
        noun: &'static str,
        field: &'static str,
    },
    /// A URL, which may hold a secret.
    Hidden {
        field: &'static str,
    },
    /// Its number, or else its label.
    Partition,
}

pub(super) struct Field {
    pub name: &'static str,
    pub form: Form,
    pub since: Version,
    pub until: Version,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    Text,
    /// Text that may be long.
    Body,
    Flag,
    Number,
    Record(&'static Shape),
    Texts(Entries),
    Records(&'static Shape, Entries),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Entries {
    /// They may repeat, and merging joins the lists.
    Repeatable,
    /// Each stands once, and merging combines those of one identity.
    Unique,
    /// The same, across every such list of the object: a path is a file, a directory or a link.
    UniqueAmongSiblings,
}

impl Field {
    pub const fn new(name: &'static str, form: Form) -> Self {
        Self { name, form, since: Version::V2_0, until: Version::NEWEST }
    }

    pub const fn since(self, since: Version) -> Self {
        Self { since, ..self }
    }

    pub const fn only_in_version_2(self) -> Self {
        Self { until: Version::V2_2, ..self }
    }

    #[inline(always)]
    pub fn is_named(&self, name: &str) -> bool {
        same_bytes(self.name.as_bytes(), name.as_bytes())
    }

    pub fn is_in(&self, version: Version) -> bool {
        self.since <= version && version <= self.until
    }

    /// How its entries behave, if it is a list.
    pub fn entries(&self) -> Option<Entries> {
        match self.form {
            Form::Texts(entries) | Form::Records(_, entries) => Some(entries),
            Form::Text | Form::Body | Form::Flag | Form::Number | Form::Record(_) => None,
        }
    }
}
