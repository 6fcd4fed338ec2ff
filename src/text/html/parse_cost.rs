//! Parses HTML without building it, to count the work. Only the parser knows what stays open: a
//! closing tag may be in a comment, or be ignored where it stands.

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::{Attribute, ParseOpts, QualName, local_name, ns};

/// A step is a look at one open element or one attribute.
const MAX_STEPS: usize = 20_000_000;
const PIECE_BYTES: usize = 512;

/// The start of `html` that the parser gets through in [`MAX_STEPS`].
pub fn within_steps(html: &str) -> &str {
    let steps = Cell::new(0);
    let counter = Counter {
        steps: &steps,
        other: Rc::new(Element {
            name: QualName::new(None, ns!(), local_name!("")),
            attributes: Cell::new(0),
            holds_html: false,
        }),
    };
    let mut parser = html5ever::parse_document(counter, ParseOpts::default());
    let mut start = 0;
    while start < html.len() {
        let end = html.floor_char_boundary(start + PIECE_BYTES);
        parser.process(html[start..end].into());
        if steps.get() > MAX_STEPS {
            break;
        }
        start = end;
    }
    &html[..start]
}

struct Element {
    name: QualName,
    attributes: Cell<usize>,
    holds_html: bool,
}

type Handle = Rc<Element>;

struct Counter<'a> {
    steps: &'a Cell<usize>,
    /// The handle for every node that is not an element.
    other: Handle,
}

impl Counter<'_> {
    fn count(&self, steps: usize) {
        self.steps.update(|so_far| so_far + steps);
    }
}

impl TreeSink for Counter<'_> {
    type Handle = Handle;
    type Output = ();
    type ElemName<'a>
        = &'a QualName
    where
        Self: 'a;

    fn elem_name<'a>(&'a self, element: &'a Handle) -> &'a QualName {
        self.count(1);
        &element.name
    }

    fn same_node(&self, a: &Handle, b: &Handle) -> bool {
        self.count(1);
        Rc::ptr_eq(a, b)
    }

    /// Counts the cost of a repeated `<body>`, whose attributes are each compared with all those
    /// that the first has gathered.
    fn add_attrs_if_missing(&self, element: &Handle, added: Vec<Attribute>) {
        element.attributes.update(|count| count + added.len());
        self.count(element.attributes.get() * added.len());
    }

    fn create_element(&self, name: QualName, given: Vec<Attribute>, flags: ElementFlags) -> Handle {
        Rc::new(Element {
            name,
            attributes: Cell::new(given.len()),
            holds_html: flags.mathml_annotation_xml_integration_point,
        })
    }

    fn is_mathml_annotation_xml_integration_point(&self, element: &Handle) -> bool {
        element.holds_html
    }

    fn get_document(&self) -> Handle {
        Rc::clone(&self.other)
    }

    fn create_comment(&self, _: StrTendril) -> Handle {
        self.get_document()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Handle {
        self.get_document()
    }

    fn get_template_contents(&self, _: &Handle) -> Handle {
        self.get_document()
    }

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append(&self, _: &Handle, _: NodeOrText<Handle>) {}
    fn append_based_on_parent_node(&self, _: &Handle, _: &Handle, _: NodeOrText<Handle>) {}
    fn append_before_sibling(&self, _: &Handle, _: NodeOrText<Handle>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn remove_from_parent(&self, _: &Handle) {}
    fn reparent_children(&self, _: &Handle, _: &Handle) {}
}
