//! How an action says to undo its change to one item.

use serde_json::Value;

use crate::journal::{Reversal, State};

#[derive(Debug, Clone, PartialEq)]
pub enum Inverse {
    /// The calls that put an item back, in order. An empty list means that there is nothing to put
    /// back. Any other must be tied to its item by [`Self::of`], or it counts as irreversible, since
    /// it could overwrite a later change.
    Calls(Vec<(&'static str, Value)>),
    Guarded(Box<Reversal>),
    Irreversible,
}

impl Inverse {
    /// The inverse for an item that was already as asked, or for a passing thing such as a
    /// notification.
    pub const NOTHING: Self = Self::Calls(Vec::new());

    pub fn call(action: &'static str, arguments: Value) -> Self {
        Self::Calls(vec![(action, arguments)])
    }

    /// Ties the calls to their item, with the id that it has now and what the change has left. Before
    /// the first call writes, it must pass the item as it then is to
    /// [`Context::check_untouched`](super::Context::check_untouched).
    pub fn of(self, id: impl Into<String>, name: impl Into<String>, left: State) -> Self {
        match self {
            Self::Calls(calls) if !calls.is_empty() => Self::Guarded(Box::new(Reversal {
                id: id.into(),
                name: name.into(),
                state: Some(left),
                calls: Vec::from_iter(calls.into_iter().map(|(id, input)| (id.into(), input))),
                ..Reversal::default()
            })),
            other => other,
        }
    }

    /// Says that the item had another id before the change. An undo of an earlier change then gets
    /// the new id wherever its arguments hold the old one.
    pub fn formerly(self, id: impl Into<String>) -> Self {
        self.edited(|it| it.former_id = Some(id.into()).filter(|former| *former != it.id))
    }

    /// Says that the only call has a list of this one item in `argument`. The items of one change
    /// whose other arguments are equal are then put back by one call, which must give an inverse or
    /// a failure for each, in their order.
    pub fn batched(self, argument: &str) -> Self {
        self.edited(|it| it.list = Some(argument.to_owned()))
    }

    /// Says that the change made the item, so that removing it untouched needs no dialog. If that
    /// removal has no inverse of its own, this call undoes it.
    pub fn made_by(self, action: &'static str, arguments: Value) -> Self {
        self.edited(|it| it.remake = Some((action.to_owned(), arguments)))
    }

    fn edited(mut self, edit: impl FnOnce(&mut Reversal)) -> Self {
        if let Self::Guarded(reversal) = &mut self {
            edit(reversal);
        }
        self
    }
}
