//! What the operator judges in one MachineConfig's `spec`.

use std::borrow::Cow;

use super::ignition::{Flaws, Ignition, Value};
use crate::json::{Json, Object};
use crate::nearest;
use crate::release::{Fact, Span, Unjudged};
use crate::request::reader::Reader;
use crate::wording::text::Quoted;

const LARGE_PAGES: &str = "64k-pages";
const KERNEL_TYPES: [&str; 3] = ["default", "realtime", LARGE_PAGES];

pub(crate) struct Spec<'a> {
    pub ignition: Ignition<'a>,
    pub fips: bool,
    kernel_type: Cow<'a, str>,
    pub kernel_arguments: Json<'a>,
    extensions: Json<'a>,
    has_kernel_devel: bool,
}

impl<'a> Spec<'a> {
    pub fn read(spec: &Object<'a>, read: &Reader<'a>) -> Result<Self, Unjudged> {
        let extensions = read.list(spec.get("extensions")).unwrap_or_default();
        Ok(Self {
            ignition: Ignition::read(spec.get("config"))?,
            fips: read.flag(spec.get("fips")) == Some(true),
            kernel_type: read.text(spec.get("kernelType")).unwrap_or_default(),
            kernel_arguments: spec.get("kernelArguments"),
            extensions,
            has_kernel_devel: extensions
                .items()
                .any(|name| name.as_str().is_some_and(|n| n == "kernel-devel")),
        })
    }

    /// For a config that is not the one under review, so that no finding is made of its fields.
    pub fn of_other(spec: Json<'a>) -> Result<Self, Unjudged> {
        Self::read(&Object::split(spec), &Reader::default())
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
    flaws.add("", Some(&Value::Text(name)), &problem, &remedy);
    flaws.within_entry(start, index, None);
    flaws.within_field(start, "extensions");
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
