//! An app's scripting dictionary, with includes, extensions and inheritance resolved.

mod inherit;
mod parse;

use std::collections::HashMap;
use std::fmt;

#[derive(Default)]
pub struct Dictionary {
    pub classes: Vec<Class>,
    /// A command's name may repeat, with other parameters. The app's own form comes before the
    /// standard form.
    pub commands: Vec<Command>,
    pub enumerations: HashMap<String, Vec<Term>>,
    pub records: HashMap<String, Vec<Field>>,
    /// Includes that could not be read. Only their own terms are lost.
    pub missing: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Term {
    pub name: String,
    pub description: String,
    pub synonyms: Vec<String>,
    pub hidden: bool,
}

/// A class of objects. Its properties, elements and commands include those that it inherits.
#[derive(Clone, Default)]
pub struct Class {
    pub term: Term,
    pub plural: String,
    /// The classes that it inherits from, nearest first.
    pub ancestors: Vec<String>,
    pub properties: Vec<Field>,
    /// The names of the classes that it can hold.
    pub elements: Vec<String>,
    pub responds_to: Vec<String>,
}

/// A property or a parameter.
#[derive(Clone, Default)]
pub struct Field {
    pub term: Term,
    pub types: Types,
    pub read_only: bool,
    pub optional: bool,
    /// Whether this property, whatever its name, is the key for look-ups by id.
    pub is_id: bool,
}

#[derive(Clone, Default)]
pub struct Command {
    pub term: Term,
    pub direct: Option<Field>,
    pub parameters: Vec<Field>,
    pub result: Option<Types>,
}

/// The types that a value may have.
#[derive(Clone, Default)]
pub struct Types(pub Vec<Type>);

#[derive(Clone, PartialEq)]
pub struct Type {
    pub name: String,
    pub is_list: bool,
}

/// Whether two spellings are one term, as `page count`, `pageCount` and `page_count` are.
pub fn same_term(one: &str, other: &str) -> bool {
    fn letters(term: &str) -> impl Iterator<Item = char> {
        term.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

/// Finds a field by its name or a synonym. A field's own name wins over another's synonym.
pub fn find_field<'a>(fields: &'a [Field], name: &str) -> Option<&'a Field> {
    let by_name = fields
        .iter()
        .find(|field| same_term(&field.term.name, name));
    by_name.or_else(|| fields.iter().find(|field| field.term.is_called(name)))
}

impl Term {
    pub fn is_called(&self, name: &str) -> bool {
        self.synonyms
            .iter()
            .chain([&self.name])
            .any(|own| same_term(own, name))
    }
}

impl Class {
    pub fn is_a(&self, class: &str) -> bool {
        self.term.name == class || self.ancestors.iter().any(|ancestor| ancestor == class)
    }

    pub fn id(&self) -> Option<&str> {
        self.properties
            .iter()
            .find(|property| property.is_id)
            .map(|property| property.term.name.as_str())
    }

    /// The property that tells a person which object this is.
    pub fn label(&self) -> Option<&str> {
        let found = ["name", "title", "subject", "summary"]
            .iter()
            .find_map(|name| find_field(&self.properties, name));
        found.map(|property| property.term.name.as_str())
    }

    /// Whether an object of this class can contain objects of `class`.
    pub fn can_hold(&self, class: &Class) -> bool {
        self.elements.iter().any(|element| class.is_a(element))
    }
}

impl Dictionary {
    /// Finds a class by its name, its plural or a synonym.
    pub fn class(&self, name: &str) -> Option<&Class> {
        let exact = self.classes.iter().find(|class| class.term.name == name);
        exact.or_else(|| {
            self.classes
                .iter()
                .find(|class| class.term.is_called(name) || same_term(&class.plural, name))
        })
    }

    /// The class that values of these types belong to, if there is just one.
    pub fn class_of(&self, types: &Types) -> Option<&Class> {
        let mut classes = types.0.iter().filter_map(|kind| {
            self.classes
                .iter()
                .find(|class| class.term.name == kind.name)
        });
        classes
            .next()
            .filter(|first| classes.all(|other| other.term.name == first.term.name))
    }
}

impl Types {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|kind| kind.name == name)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self
            .0
            .iter()
            .map(|kind| {
                format!(
                    "{}{}",
                    if kind.is_list { "list of " } else { "" },
                    kind.name
                )
            })
            .collect();
        formatter.write_str(&names.join(" or "))
    }
}
