//! Render: the one config that a pool makes of those that it selects, and how two such differ.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::Release;
use crate::collections::set_of;
use crate::config::ignition::{Flaw, Flaws, Record, Value, newer_version};
use crate::config::rendering::{MergeOrder, Rendering};
use crate::config::spec::{Kernel, Spec, mistyped};
use crate::config::{GENERATED_BY, is_rendered};
use crate::json::{Json, Object};
use crate::lookup::Listed;
use crate::lookup::query::ROLE;
use crate::release::{Fact, Holds, Unjudged};
use crate::wording::path::Dotted;

const IMAGE_OVERRIDDEN: &str = "machineconfiguration.openshift.io/os-image-url-overridden";
const UNITS: [&str; 2] = ["systemd", "units"];
const SECTIONS: [&str; 9] = [
    "ignition",
    "kernelArguments",
    "passwd.groups",
    "storage.directories",
    "storage.disks",
    "storage.filesystems",
    "storage.links",
    "storage.luks",
    "storage.raid",
];

/// A part of a rendered config that a node treats as a whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    File(String),
    /// With its drop-ins.
    Unit(String),
    /// With its keys and password.
    User(String),
    KernelArguments,
    KernelType,
    Extensions,
    OsImage,
    ExtensionsImage,
    Fips,
    UnitOrder,
    /// Any other part of the Ignition config, such as `storage.luks`.
    Section(&'static str),
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => write!(f, "file {path}"),
            Self::Unit(name) => write!(f, "unit {name}"),
            Self::User(name) => write!(f, "user {name}"),
            Self::KernelArguments => f.write_str("kernel arguments"),
            Self::KernelType => f.write_str("kernel type"),
            Self::Extensions => f.write_str("extensions"),
            Self::OsImage => f.write_str("OS image"),
            Self::ExtensionsImage => f.write_str("extensions image"),
            Self::Fips => f.write_str("FIPS"),
            Self::UnitOrder => f.write_str("the order of units"),
            Self::Section(path) => write!(f, "section {path}"),
        }
    }
}

type Items<'a> = IndexMap<Item, Value<'a>>;

/// A MachineConfig, which is read only as far as it is needed.
pub(crate) struct Config<'a> {
    pub name: Cow<'a, str>,
    pub labels: Object<'a>,
    pub listed: Listed<'a>,
    fields: OnceCell<Object<'a>>,
    spec: OnceCell<Result<Spec<'a>, Unjudged>>,
    items: OnceCell<Items<'a>>,
}

impl<'a> Config<'a> {
    pub fn new(listed: Listed<'a>) -> Self {
        let (name, labels) =
            (listed.name.as_str().unwrap_or_default(), Object::split(listed.labels));
        let (fields, spec, items) = Default::default();
        Self { name, labels, listed, fields, spec, items }
    }

    /// Those of its spec.
    pub fn fields(&self) -> &Object<'a> {
        self.fields.get_or_init(|| Object::split(self.listed.spec))
    }

    pub fn role(&self) -> Option<Cow<'a, str>> {
        self.labels.get(ROLE).as_str()
    }

    pub fn spec(&self) -> Result<&Spec<'a>, Unjudged> {
        self.spec.get_or_init(|| Spec::read(self.fields())).as_ref().map_err(|why| *why)
    }

    /// The kind and the name of each.
    pub fn owners(&self) -> impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)> + use<'a> {
        let owners = self.listed.owners.records(["kind", "name"]).flatten();
        owners.filter_map(|[kind, name]| kind.as_str().zip(name.as_optional_str()))
    }

    pub fn is_rendered(&self) -> bool {
        is_rendered(&self.name, self.owners().map(|(kind, _)| kind))
    }

    fn is_annotated(&self, key: &str) -> bool {
        !self.listed.annotations.pick([key])[0].is_zero()
    }

    /// Why the release refuses it. `kernel` is what the pool's configs ask for, up to this one.
    fn refusal(&self, kernel: Kernel, release: Option<Release>) -> Option<Flaw<'a>> {
        let (mut everywhere, somewhere) = match self.spec() {
            Ok(spec) => (spec.flaws(), spec.release_flaws()),
            Err(Unjudged::NewerIgnition) => (Flaws::default(), newer_version().within_config()),
            Err(_) => return None,
        };
        kernel.check(&mut everywhere);
        everywhere.iter().chain(somewhere.iter()).find(|flaw| flaw.is_refused_on(release)).cloned()
    }

    /// Whether it has what a flaw of the merged configs is about.
    pub(super) fn asks_for(&self, flaw: &Flaw<'_>) -> bool {
        self.spec().is_ok_and(|spec| match &flaw.fields()[..] {
            [] => spec.fips,
            list => {
                spec.ignition.tree().records(list).any(|(_, entry)| entry.title() == flaw.title)
            }
        })
    }

    /// What it sets beside Ignition, each as a list of words.
    fn settings(&self) -> impl Iterator<Item = (Item, Vec<Value<'a>>)> + use<'a> {
        let [arguments, kernel, extensions, image, extensions_image, fips] = [
            "kernelArguments",
            "kernelType",
            "extensions",
            "osImageURL",
            "baseOSExtensionsContainerImage",
            "fips",
        ]
        .map(|field| self.fields().get(field));
        let words =
            |list: Json<'a>| list.items().filter_map(Json::as_str).map(Value::Text).collect();
        let word = |text: Json<'a>, default: &str| {
            Vec::from_iter(
                text.as_str().filter(|it| !["", default].contains(&&**it)).map(Value::Text),
            )
        };
        // The controller takes no image from a config that it generated itself.
        let is_ignored = self.is_annotated(GENERATED_BY) && !self.is_rendered();
        let image_of = |text| if is_ignored { Vec::new() } else { word(text, "") };
        let settings = [
            (Item::KernelArguments, words(arguments)),
            (Item::KernelType, word(kernel, "default")),
            (Item::Extensions, words(extensions)),
            (Item::OsImage, image_of(image)),
            (Item::ExtensionsImage, image_of(extensions_image)),
            (Item::Fips, Vec::from_iter(fips.as_bool().filter(|on| *on).map(Value::Flag))),
        ];
        settings.into_iter().filter(|(_, words)| !words.is_empty())
    }

    /// What it asks for by itself.
    pub(super) fn items(&self) -> &Items<'a> {
        self.items.get_or_init(|| {
            let mut items =
                self.spec().map(|spec| items_of(spec.ignition.tree())).unwrap_or_default();
            items.extend(self.settings().map(|(item, words)| (item, Value::List(words))));
            items
        })
    }
}

fn items_of<'a>(ignition: &Record<'a>) -> Items<'a> {
    let mut items = Items::new();
    let lists = [
        (["storage", "files"], Item::File as fn(String) -> Item),
        (UNITS, Item::Unit),
        (["passwd", "users"], Item::User),
    ];
    for (list, item) in lists {
        for entry in ignition.list(&list) {
            items.insert(item(entry.identity().into_owned()), entry.clone());
        }
    }
    for path in SECTIONS {
        if let Some(section) = ignition.at(&Vec::from_iter(path.split('.'))) {
            items.insert(Item::Section(path), section.clone());
        }
    }
    items
}

/// Why configs give no rendered config, or none that can be known. It never holds a secret.
pub(super) enum Unrendered {
    /// The operator refuses them.
    Refused(String),
    /// The operator may well take them.
    Unknown(String),
}

/// What a pool renders, or has rendered.
pub(super) struct Render<'a> {
    /// In the order of merging.
    pub configs: Vec<Rc<Config<'a>>>,
    pub merged: Rendering<'a>,
    items: Items<'a>,
    /// Whether its OS image is the admin's choice, and not the release's.
    overrides_image: bool,
}

impl<'a> Render<'a> {
    /// Validates the configs that are not trusted, and merges them all.
    pub fn of(
        mut configs: Vec<Rc<Config<'a>>>,
        release: Option<Release>,
        is_trusted: &dyn Fn(&Rc<Config<'a>>) -> bool,
    ) -> Result<Self, Unrendered> {
        let order = MergeOrder::on(release);
        tiny_sort::stable::sort_by(&mut configs, |one, other| {
            let (own, theirs) = (one.role(), other.role());
            order.key(&one.name, own.as_deref()).cmp(&order.key(&other.name, theirs.as_deref()))
        });
        let mut kernel = Kernel::default();
        for config in &configs {
            if let Some(flaw) = mistyped(config.fields()).iter().next() {
                return Err(Unrendered::Unknown(format!(
                    "the API server would refuse {} of MachineConfig {:?}",
                    Dotted(&flaw.path()),
                    config.name
                )));
            }
            kernel = kernel.then(config.spec().map(Spec::kernel).unwrap_or_default());
            if let Some(flaw) =
                (!is_trusted(config)).then(|| config.refusal(kernel, release)).flatten()
            {
                let (name, problem) = (&config.name, flaw.describe());
                return Err(Unrendered::Refused(format!(
                    "MachineConfig {name:?} is invalid: {problem}"
                )));
            }
        }
        let specs = configs.iter().map(|config| {
            config.spec().map_err(|why| {
                Unrendered::Unknown(format!("MachineConfig {:?} was not read: {why}", config.name))
            })
        });
        let merged = Rendering::of(&specs.collect::<Result<Vec<_>, _>>()?);
        let mut items = items_of(&merged.ignition);
        for (item, words) in configs.iter().flat_map(|config| config.settings()) {
            match (&item, items.get_mut(&item)) {
                (Item::KernelArguments | Item::Extensions, Some(Value::List(earlier))) => {
                    earlier.extend(words);
                }
                _ => drop(items.insert(item, Value::List(words))),
            }
        }
        let overrides_image = match &configs[..] {
            [only] if only.is_rendered() => only.is_annotated(IMAGE_OVERRIDDEN),
            _ => items.contains_key(&Item::OsImage),
        };
        Ok(Self { configs, merged, items, overrides_image })
    }

    pub fn has(&self, item: &Item) -> bool {
        self.items.contains_key(item)
    }

    /// What a node has to change to get here from `current`. The order of files is no change, and an
    /// image counts only where a config names it: the release's own is in no MachineConfig.
    pub fn differences_from(&self, current: &Self, release: Option<Release>) -> BTreeSet<Item> {
        let set = self.items.iter().filter(|(item, value)| current.items.get(*item) != Some(value));
        let lost = current.items.keys().filter(|item| match item {
            Item::OsImage if !current.overrides_image => false,
            Item::ExtensionsImage => false,
            item => !self.has(item),
        });
        let mut items = set_of(set.map(|(item, _)| item).chain(lost).cloned());
        if Fact::UnitOrderReboots.on(release) != Holds::No
            && !self.units_shared_with(current).eq(current.units_shared_with(self))
        {
            items.insert(Item::UnitOrder);
        }
        items
    }

    fn units_shared_with<'s>(&'s self, other: &'s Self) -> impl Iterator<Item = Item> {
        let units = self.merged.ignition.list(&UNITS).iter();
        units.map(|unit| Item::Unit(unit.identity().into_owned())).filter(|unit| other.has(unit))
    }
}

#[cfg(test)]
mod tests;
