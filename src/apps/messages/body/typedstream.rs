//! Reads the objects in what `NSArchiver` writes, without knowing their classes.
//!
//! A stream is a series of groups. Each has an Objective-C type string, and then a value for each
//! type in it. A string, class or object is written once, and afterwards named by its position.

const NEW: u8 = 0x84;
const NIL: u8 = 0x85;
const END_OF_OBJECT: u8 = 0x86;
const TWO_BYTES: u8 = 0x81;
const FOUR_BYTES: u8 = 0x82;
const FLOAT: u8 = 0x83;
const EIGHT_BYTES: u8 = 0x87;
/// A reference is a position plus this number, which as a byte is the first after the tags.
const FIRST_REFERENCE: i64 = -110;
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy)]
pub enum Item {
    Number(i64),
    /// A position in [`Archive::texts`].
    Text(usize),
    /// A position in [`Archive::objects`].
    Object(usize),
    Other,
}

pub struct Archive<'a> {
    /// What is still to be read.
    rest: &'a [u8],
    /// The type strings and class names, which later groups refer to.
    names: Vec<&'a [u8]>,
    texts: Vec<&'a [u8]>,
    /// The contents of each object. Classes and C strings take positions here too.
    objects: Vec<Vec<Item>>,
}

/// Takes a length and that many bytes from the start of `stream`.
pub fn counted_bytes<'a>(stream: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = match *stream.split_off_first()? {
        TWO_BYTES => u16::from_le_bytes(take(stream)?).into(),
        FOUR_BYTES => u32::from_le_bytes(take(stream)?),
        0x80..=0x91 => return None,
        short => short.into(),
    };
    stream.split_off(..length as usize)
}

fn take<const N: usize>(stream: &mut &[u8]) -> Option<[u8; N]> {
    stream.split_off(..N)?.try_into().ok()
}

impl<'a> Archive<'a> {
    /// Parses what follows the stream's signature. Returns None if it is damaged.
    pub fn parse(stream: &'a [u8]) -> Option<Self> {
        let mut archive = Self {
            rest: stream,
            names: Vec::new(),
            texts: Vec::new(),
            objects: Vec::new(),
        };
        let _system_version = archive.integer()?;
        archive.group(0, &mut Vec::new())?;
        Some(archive)
    }

    pub fn root(&self) -> &[Item] {
        self.contents(Item::Object(0))
    }

    pub fn contents(&self, item: Item) -> &[Item] {
        match item {
            Item::Object(at) => self.objects.get(at).map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    /// The bytes of an `NSString`.
    pub fn string(&self, item: Item) -> Option<&'a [u8]> {
        match self.contents(item) {
            [Item::Text(at)] => Some(self.texts[*at]),
            _ => None,
        }
    }

    /// The value of an `NSNumber`, which follows the name of its type.
    pub fn number(&self, item: Item) -> Option<i64> {
        match self.contents(item) {
            [_, Item::Number(number)] => Some(*number),
            _ => None,
        }
    }

    /// Takes the next byte if it is this tag.
    fn has(&mut self, tag: u8) -> bool {
        self.rest.first() == Some(&tag) && self.rest.split_off_first().is_some()
    }

    fn integer(&mut self) -> Option<i64> {
        Some(match *self.rest.split_off_first()? {
            TWO_BYTES => i16::from_le_bytes(take(&mut self.rest)?).into(),
            FOUR_BYTES => i32::from_le_bytes(take(&mut self.rest)?).into(),
            EIGHT_BYTES => i64::from_le_bytes(take(&mut self.rest)?),
            short => short.cast_signed().into(),
        })
    }

    fn reference(&mut self) -> Option<usize> {
        usize::try_from(self.integer()?.checked_sub(FIRST_REFERENCE)?).ok()
    }

    fn name(&mut self) -> Option<&'a [u8]> {
        if !self.has(NEW) {
            let at = self.reference()?;
            return self.names.get(at).copied();
        }
        let name = counted_bytes(&mut self.rest)?;
        self.names.push(name);
        Some(name)
    }

    fn group(&mut self, depth: usize, items: &mut Vec<Item>) -> Option<()> {
        let types = self.name()?;
        // An array of bytes, such as `[632c]`, is the content of an `NSData`.
        if let [b'[', count @ .., b'c' | b'C', b']'] = types {
            let count: usize = str::from_utf8(count).ok()?.parse().ok()?;
            return self.rest.split_off(..count).map(drop);
        }
        for kind in types {
            items.push(self.value(*kind, depth)?);
        }
        Some(())
    }

    fn value(&mut self, kind: u8, depth: usize) -> Option<Item> {
        Some(match kind {
            b'@' | b'*' if self.has(NIL) => Item::Other,
            b'@' if self.has(NEW) => self.object(depth)?,
            b'*' if self.has(NEW) => {
                self.objects.push(Vec::new());
                self.name().map(|_| Item::Other)?
            }
            b'@' | b'*' => Item::Object(self.reference()?),
            b'+' => {
                self.texts.push(counted_bytes(&mut self.rest)?);
                Item::Text(self.texts.len() - 1)
            }
            b'c' | b'C' | b'B' => Item::Number((*self.rest.split_off_first()?).into()),
            b'f' if self.has(FLOAT) => take::<4>(&mut self.rest).map(|_| Item::Other)?,
            b'd' if self.has(FLOAT) => take::<8>(&mut self.rest).map(|_| Item::Other)?,
            _ if b"sSiIlLqQfd".contains(&kind) => Item::Number(self.integer()?),
            _ => return None,
        })
    }

    fn object(&mut self, depth: usize) -> Option<Item> {
        if depth == MAX_DEPTH {
            return None;
        }
        let at = self.objects.len();
        self.objects.push(Vec::new());
        // Its class is followed by each superclass, up to one that is known already or to nil.
        while self.has(NEW) {
            self.objects.push(Vec::new());
            let (_name, _version) = (self.name()?, self.integer()?);
        }
        if !self.has(NIL) {
            self.reference()?;
        }
        let mut items = Vec::new();
        while !self.has(END_OF_OBJECT) {
            self.group(depth + 1, &mut items)?;
        }
        self.objects[at] = items;
        Some(Item::Object(at))
    }
}
