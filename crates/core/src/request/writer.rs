//! Who is writing, and what they are to the kind.

use std::borrow::Cow;

use super::{Action, WrittenKind};
use crate::json::{Json, Type};
use crate::kind::accounts::{Account, DELETERS, RELEASE_OPERATORS};
use crate::{Kind, Settings};

#[derive(Debug, Default)]
pub(crate) struct Writer<'a> {
    pub name: Cow<'a, str>,
    groups: Json<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// One that the table of kinds names.
    Controller,
    /// One that the `controllers` setting names.
    AddedController,
    StatusWriter,
    Other,
}

impl Role {
    pub fn is_controller(self) -> bool {
        matches!(self, Self::Controller | Self::AddedController)
    }
}

impl<'a> Writer<'a> {
    /// `None` if `userInfo` cannot be read.
    pub fn of(user_info: Json<'a>) -> Option<Self> {
        let [name, groups] = user_info.pick(["username", "groups"]);
        let name = name.as_optional_str()?;
        matches!(user_info.type_of(), Type::Object | Type::Null).then_some(Self { name, groups })
    }

    pub fn groups(&self) -> impl Iterator<Item = Cow<'a, str>> {
        self.groups.items().filter_map(Json::as_str)
    }

    /// The namespace and the name, if the writer is a service account.
    pub fn service_account(&self) -> Option<(&str, &str)> {
        self.name.strip_prefix("system:serviceaccount:")?.split_once(':')
    }

    /// `system:admin` is a person with the installer's kubeconfig.
    pub fn is_machine(&self) -> bool {
        self.name.starts_with("system:") && self.name != "system:admin"
    }

    pub fn breaks_glass(&self, settings: &Settings) -> bool {
        self.groups().any(|group| group == settings.break_glass_group())
    }

    pub fn role(&self, kind: &WrittenKind<'_>, action: Action, settings: &Settings) -> Role {
        let row = kind.guarded.map(|kind| kind.row());
        if row.is_some_and(|row| self.is_among(row.controllers))
            || (action == Action::Delete && self.is_among(DELETERS))
        {
            Role::Controller
        } else if settings.controllers.iter().any(|grant| grant.covers(self, kind)) {
            // The listing settles what the table could only suspect.
            let is_confirmed = row.is_some_and(|row| self.is_among(row.possible_controllers));
            if is_confirmed { Role::Controller } else { Role::AddedController }
        } else if row.is_some_and(|row| self.is_among(row.status_writers))
            || settings.status_writers.iter().any(|grant| grant.covers(self, kind))
        {
            Role::StatusWriter
        } else {
            Role::Other
        }
    }

    /// Whether it may be a controller of this object that the table of kinds does not name.
    pub fn may_control(&self, kind: Kind, name: &str) -> bool {
        let is_added_operator = kind == Kind::ClusterOperator && !RELEASE_OPERATORS.contains(&name);
        self.is_among(kind.row().possible_controllers)
            || (is_added_operator && self.service_account().is_some())
    }

    fn is_among(&self, accounts: &[Account]) -> bool {
        let service_account = self.service_account();
        accounts.iter().any(|account| match (*account, service_account) {
            (Account::User(name), _) => self.name == name,
            (Account::UsersFrom(prefix), _) => self.name.starts_with(prefix),
            (_, None) => false,
            (Account::Named { namespaces, names }, Some((namespace, name))) => {
                namespaces.contains(&namespace) && names.contains(&name)
            }
            (Account::Namespaces(namespaces), Some((namespace, _))) => {
                namespaces.contains(&namespace)
            }
            (Account::NamedAnywhere(names), Some((_, name))) => names.contains(&name),
        })
    }
}
