//! Structs whose fields are settings.

use super::Options;
use super::value::{Limits, NONE, Value};
use crate::error::{InputError, Message, invalid};
use crate::text;

/// A struct of settings.
pub trait Group: Clone + Default {
    /// A handle on each of the settings.
    fn fields(&mut self) -> Vec<Field<'_>>;

    /// Changes each of this group's settings that `given` names. Other names are left for other groups.
    fn apply(&mut self, given: &Options) -> Result<(), InputError> {
        given.apply_to(self.fields())
    }

    /// The defaults, changed by `given`, which must name no other setting.
    fn read(given: &Options) -> Result<Self, InputError> {
        given.check_names(&Self::names())?;
        let mut group = Self::default();
        group.apply(given).map(|()| group)
    }

    /// The names of the settings.
    fn names() -> Vec<&'static str> {
        Self::default().fields().iter().map(|field| field.about.name).collect()
    }

    /// Each setting that has a value. Applying the result to the defaults gives this group again.
    fn options(&self) -> Options {
        Options::of(&self.clone().fields())
    }
}

impl<A: Group, B: Group> Group for (A, B) {
    fn fields(&mut self) -> Vec<Field<'_>> {
        self.0.fields().into_iter().chain(self.1.fields()).collect()
    }
}

/// What help says of a setting.
#[derive(Clone, Debug)]
pub struct About {
    /// The name of the field.
    pub name: &'static str,
    /// The field's doc comment.
    pub help: &'static str,
    /// The heading that the setting is listed under.
    pub heading: String,
    /// A word that stands for the value, such as `N`, or `None` for a switch.
    pub placeholder: Option<&'static str>,
    /// The values that the setting can take, in words, unless its type says all.
    pub limits: Option<String>,
    /// If the value is one of some names, each name and what it means.
    pub choices: Vec<(&'static str, &'static str)>,
}

/// One setting of a [`Group`], whatever its type.
pub struct Field<'a> {
    /// What help says of the setting.
    pub about: About,
    slot: Box<dyn Slot + 'a>,
}

impl<'a> Field<'a> {
    pub(crate) fn new<S: Storage>(
        [name, help, heading]: [&'static str; 3],
        storage: &'a mut S,
        limits: Limits<S::Value>,
    ) -> Self {
        let about = About {
            name,
            help,
            heading: heading.into(),
            placeholder: S::Value::PLACEHOLDER,
            limits: limits.brief(),
            choices: S::Value::choices(),
        };
        Self { about, slot: Box::new((storage, limits)) }
    }

    /// Reads a new value, and holds it to the limits.
    pub fn set(&mut self, text: &str) -> Result<(), InputError> {
        self.slot.set(text, Message::setting(self.about.name, None))
    }

    /// The value as text, or `None` if the setting is an override that was not given.
    pub fn text(&self) -> Option<String> {
        self.slot.text()
    }
}

impl std::fmt::Debug for Field<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} = {:?}", self.about.name, self.text())
    }
}

/// The type of a field: a [`Value`], or an `Option` of one.
pub(crate) trait Storage {
    type Value: Value;

    fn get(&self) -> Option<&Self::Value>;

    /// Only an `Option` is ever given `None`.
    fn put(&mut self, value: Option<Self::Value>);
}

impl<T: Value> Storage for T {
    type Value = T;

    fn get(&self) -> Option<&T> {
        Some(self)
    }

    fn put(&mut self, value: Option<T>) {
        value.into_iter().for_each(|value| *self = value);
    }
}

impl<T: Value> Storage for Option<T> {
    type Value = T;

    fn get(&self) -> Option<&T> {
        self.as_ref()
    }

    fn put(&mut self, value: Option<T>) {
        *self = value;
    }
}

/// A field and its limits, with their types erased.
trait Slot {
    fn set(&mut self, text: &str, setting: Message) -> Result<(), InputError>;
    fn text(&self) -> Option<String>;
}

impl<S: Storage> Slot for (&mut S, Limits<S::Value>) {
    fn set(&mut self, text: &str, setting: Message) -> Result<(), InputError> {
        let (storage, limits) = self;
        let value = match (S::Value::parse(text), limits.expected()) {
            _ if limits.allows_none && text == NONE => None,
            (Ok(value), _) if limits.allows(&value) => Some(value),
            (Err(error), None) => return Err(error.within(setting)),
            (_, expected) => {
                let (expected, text) = (expected.unwrap_or_default(), text::excerpt(text));
                return Err(invalid!((setting) " must be {expected}, not `{text}`"));
            }
        };
        storage.put(value);
        Ok(())
    }

    fn text(&self) -> Option<String> {
        self.0.get().map(Value::text).or(self.1.allows_none.then(|| NONE.into()))
    }
}

/// Declares a [`Group`]. Each field is written `name: Type = default`, with `=> limits` after it if the type
/// allows too much, and its doc comment is its help.
///
/// After the fields, `includes { .. }` lists other groups whose settings belong to this one too, and
/// `holds { .. }` lists plain fields, which start from `Default`.
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident under $heading:literal {
            $(
                $(#[doc = $help:literal])+
                $field_visibility:vis $field:ident: $type:ty = $default:expr $(=> $limits:expr)?,
            )*
        }
        $(includes { $($(#[$group_doc:meta])* $group_visibility:vis $group:ident: $group_type:ty,)+ })?
        $(holds { $($(#[$plain_doc:meta])* $plain_visibility:vis $plain:ident: $plain_type:ty,)+ })?
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        $visibility struct $name {
            $($(#[doc = $help])+ $field_visibility $field: $type,)*
            $($($(#[$group_doc])* $group_visibility $group: $group_type,)+)?
            $($($(#[$plain_doc])* $plain_visibility $plain: $plain_type,)+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: $default,)*
                    $($($group: Default::default(),)+)?
                    $($($plain: Default::default(),)+)?
                }
            }
        }

        impl $crate::options::Group for $name {
            fn fields(&mut self) -> Vec<$crate::options::Field<'_>> {
                let mut fields = Vec::new();
                $($(fields.extend(self.$group.fields());)+)?
                fields.extend([$($crate::options::Field::new(
                    [stringify!($field), concat!($($help),+), $heading],
                    &mut self.$field,
                    $crate::options::settings!(@limits $($limits)?),
                )),*]);
                fields
            }
        }
    };
    (@limits) => { $crate::options::Limits::any() };
    (@limits $limits:expr) => { $limits };
}

pub(crate) use settings;
