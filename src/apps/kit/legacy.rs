// LEGACY: this whole module goes once no app uses it.
pub mod batch;
mod page;
mod reading;
pub mod words;
pub use self::{batch::Batch, page::Page, reading::Reading};
