//! The families of actions, such as `mail`, so that a sweep can be run for one app alone.

/// The part of an action's id before the dot.
pub fn family_of(action: &str) -> &str {
    action.split_once('.').map_or(action, |(family, _)| family)
}

/// Declares one test for each family, which calls `$check` with the family's name, and one test
/// that fails if `examples/calls.json` has a family that is not listed here.
macro_rules! test_each_family {
    ($check:ident) => {
        $crate::support::test_each_family!(
            $check: apps calendar calls changes contacts doctor finder intents mail messages music notes
            numbers reminders safari script shortcuts system terminal workflows
        );
    };
    ($check:ident: $($family:ident)+) => {
        $(
            #[test]
            fn $family() {
                $check(stringify!($family));
            }
        )+

        #[test]
        fn every_family_has_a_test() {
            use std::collections::BTreeSet;
            let examples = $crate::support::calls::Examples::read().expect("examples");
            let ids = examples.calls.keys();
            let families: BTreeSet<_> = ids.map(|id| $crate::support::family_of(id)).collect();
            let tested = BTreeSet::from([$(stringify!($family)),+]);
            assert_eq!(tested, families, "correct the list in support/families.rs");
        }
    };
}
pub(crate) use test_each_family;
