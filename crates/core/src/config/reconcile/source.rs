//! One config, as [`super::Merged`] keeps it.

use super::change::{Items, items_of};
use super::{Item, MachineConfig};
use crate::config::GENERATED_BY;
use crate::config::ignition::Value;
use crate::config::spec::Spec;
use crate::json::Json;
use crate::release::Unjudged;

const IMAGE_OVERRIDDEN: &str = "machineconfiguration.openshift.io/os-image-url-overridden";

#[derive(Clone)]
pub(super) struct Source {
    pub name: String,
    /// The JSON that the shared rules borrow from.
    spec: String,
    /// What it sets beside Ignition, each as a list of words.
    pub settings: Vec<(Item, Vec<String>)>,
    /// Whether its OS image is the admin's choice, and not the release's.
    pub overrides_image: bool,
}

pub(super) fn texts(words: &[String]) -> Vec<Value<'_>> {
    words.iter().map(|word| Value::Text(word.into())).collect()
}

impl Source {
    /// The controller takes no image from a config that it generated itself.
    pub fn selected(config: &MachineConfig) -> Self {
        let mut source = Self::rendered(config);
        if config.is_annotated(GENERATED_BY) {
            source
                .settings
                .retain(|(item, _)| !matches!(item, Item::OsImage | Item::ExtensionsImage));
        }
        source.overrides_image = source.settings.iter().any(|(item, _)| *item == Item::OsImage);
        source
    }

    pub fn rendered(config: &MachineConfig) -> Self {
        let spec = &config.spec;
        let word = |word: &Option<String>| Vec::from_iter(word.clone().filter(|w| !w.is_empty()));
        let mut settings = vec![
            (Item::KernelArguments, spec.kernel_arguments.clone().unwrap_or_default()),
            (
                Item::KernelType,
                word(&spec.kernel_type.clone().filter(|kernel| kernel != "default")),
            ),
            (Item::Extensions, spec.extensions.clone().unwrap_or_default()),
            (Item::OsImage, word(&spec.os_image_url)),
            (Item::ExtensionsImage, word(&spec.extensions_image)),
            (Item::Fips, word(&spec.fips.filter(|is_on| *is_on).map(|is_on| is_on.to_string()))),
        ];
        settings.retain(|(_, words)| !words.is_empty());
        Self {
            name: config.name().to_owned(),
            spec: serde_json::to_string(spec).unwrap_or_default(),
            settings,
            overrides_image: config.is_annotated(IMAGE_OVERRIDDEN),
        }
    }

    pub fn read(&self) -> Result<Spec<'_>, Unjudged> {
        Spec::of_other(Json::parse(&self.spec).unwrap_or_default())
    }

    pub fn items<'a>(&'a self, spec: &Spec<'a>) -> Items<'a> {
        let settings = self.settings.iter();
        let mut items = items_of(spec.ignition.tree());
        items.extend(settings.map(|(item, words)| (item.clone(), Value::List(texts(words)))));
        items
    }
}
