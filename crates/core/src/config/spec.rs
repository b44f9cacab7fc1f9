//! What the operator judges in one MachineConfig's `spec`.

use std::borrow::Cow;

use super::ignition::{Flaws, Ignition, Value};
use crate::json::{Json, Object, Type};
use crate::nearest;
use crate::release::{Fact, Span, Unjudged};
use crate::wording::text::Quoted;

const LARGE_PAGES: &str = "64k-pages";
const KERNEL_TYPES: [&str; 3] = ["default", "realtime", LARGE_PAGES];

pub(crate) struct Spec<'a> {
    pub ignition: Ignition<'a>,
    pub fips: bool,
    kernel_type: Cow<'a, str>,
    pub kernel_arguments: Json<'a>,
    pub extensions: Json<'a>,
    /// `osImageURL`.
    pub image: Cow<'a, str>,
    has_kernel_devel: bool,
}

impl<'a> Spec<'a> {
    pub fn read(spec: &Object<'a>) -> Result<Self, Unjudged> {
        let extensions = spec.get("extensions");
        Ok(Self {
            ignition: Ignition::read(spec.get("config"))?,
            fips: spec.get("fips").as_bool() == Some(true),
            kernel_type: spec.get("kernelType").as_str().unwrap_or_default(),
            kernel_arguments: spec.get("kernelArguments"),
            extensions,
            image: spec.get("osImageURL").as_str().unwrap_or_default(),
            has_kernel_devel: extensions
                .items()
                .any(|name| name.as_str().is_some_and(|n| n == "kernel-devel")),
        })
    }

    pub fn of_other(spec: Json<'a>) -> Result<Self, Unjudged> {
        Self::read(&Object::split(spec))
    }

    pub fn kernel(&self) -> Kernel {
        let other = KERNEL_TYPES.into_iter().skip(1).find(|known| *known == self.kernel_type);
        Kernel { other, has_devel: self.has_kernel_devel }
    }

    /// Why some releases would refuse it, and others would not.
    pub fn release_flaws(&self) -> Flaws<'a> {
        let mut flaws = self.ignition.release_flaws().within_config();
        if self.kernel_type == LARGE_PAGES {
            let (start, fact) = (flaws.mark(), Fact::Kernel64kPages);
            let remedy = format!("Use default or realtime: it exists {}.", fact.releases());
            flaws.add("kernelType", None, "is 64k-pages, which does not exist", &remedy);
            flaws.taken_if(start, fact);
        }
        for (index, name) in self.extensions.items().enumerate() {
            let Some(name) = name.as_str().filter(|_| !flaws.is_full()) else { continue };
            report_extension(index, name, &mut flaws);
        }
        flaws
    }

    /// Why every release would refuse it, whatever else a pool selects.
    pub fn flaws(&self) -> Flaws<'a> {
        let mut flaws = self.ignition.flaws().within_config();
        let kernel_type = &self.kernel_type;
        if !kernel_type.is_empty() && !KERNEL_TYPES.contains(&&**kernel_type) {
            let problem = format!("is {}, which the operator does not know", Quoted(kernel_type));
            let remedy = match nearest(kernel_type, KERNEL_TYPES) {
                Some(known) => format!("Did you mean {known}?"),
                None => "Use default, realtime or 64k-pages.".into(),
            };
            flaws.add("kernelType", Some(&Value::Text(kernel_type.clone())), &problem, &remedy);
        }
        self.kernel().check(&mut flaws);
        flaws
    }
}

/// The fields beside `config` that have a type which the API server refuses.
pub(crate) fn mistyped<'a>(spec: &Object<'a>) -> Flaws<'a> {
    const TEXT: (Type, &str, &str) = (Type::String, "is not a string", "Write one, in quotes.");
    const LIST: (Type, &str, &str) = (Type::List, "is not a list", "Begin each entry with a dash.");
    const FLAG: (Type, &str, &str) = (Type::Bool, "is not true or false", "Leave the quotes out.");
    let mut flaws = Flaws::default();
    for (field, (expected, problem, remedy)) in [
        ("baseOSExtensionsContainerImage", TEXT),
        ("extensions", LIST),
        ("fips", FLAG),
        ("kernelArguments", LIST),
        ("kernelType", TEXT),
        ("osImageURL", TEXT),
    ] {
        let value = spec.get(field);
        if ![expected, Type::Null].contains(&value.type_of()) {
            flaws.add(field, None, problem, remedy);
        } else if let Some(index) = value.items().position(|item| item.type_of() != Type::String) {
            flaws.add_item(field, index, None, TEXT.1, TEXT.2);
        }
    }
    flaws
}

/// The place of the kernel argument that turns IPv6 off, with the problem and the remedy.
pub(crate) fn ipv6_switch(arguments: Json<'_>) -> Option<(usize, &'static str, &'static str)> {
    // The operator splits each entry into words.
    let turns_it_off = |entry: Json<'_>| {
        entry.as_str().is_some_and(|text| text.split(' ').any(|word| word == "ipv6.disable=1"))
    };
    Some((
        arguments.items().position(turns_it_off)?,
        "has ipv6.disable=1, and the cluster's network cannot start without IPv6",
        "Remove it; turn IPv6 off on an interface with NMState.",
    ))
}

fn report_extension<'a>(index: usize, name: Cow<'a, str>, flaws: &mut Flaws<'a>) {
    let fact = Fact::of_extension(&name);
    let remedy = match fact.releases() {
        Span::All => return,
        Span::Never => match nearest(&name, Fact::extension_names()) {
            Some(known) => format!("Did you mean {known}?"),
            None => "Remove it; layer other packages into the OS image.".into(),
        },
        releases => format!("Remove it: it exists {releases}."),
    };
    let (start, problem) = (flaws.mark(), format!("is {}, which is no extension", Quoted(&name)));
    flaws.add_item("extensions", index, Some(&Value::Text(name)), &problem, &remedy);
    flaws.taken_if(start, fact);
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Kernel {
    /// Its type, unless that is the default.
    pub other: Option<&'static str>,
    /// Whether the extension `kernel-devel` is installed.
    pub has_devel: bool,
}

impl Kernel {
    pub fn of(specs: &[&Spec<'_>]) -> Self {
        specs.iter().map(|spec| spec.kernel()).fold(Self::default(), Self::then)
    }

    pub fn clashes(self) -> bool {
        self.has_devel && self.other.is_some()
    }

    /// A later config cannot go back to the default kernel.
    pub fn then(self, later: Self) -> Self {
        Self { other: later.other.or(self.other), has_devel: self.has_devel || later.has_devel }
    }

    pub fn check(self, flaws: &mut Flaws<'_>) {
        if self.clashes() {
            let problem = "has kernel-devel beside a kernelType other than default";
            flaws.add("extensions", None, problem, "Remove one of the two.");
        }
    }
}
