//! XML as the lenient parsers of robotics accept it.
//!
//! Real URDF and COLLADA files have a comment before the declaration, `--` inside comments, and
//! prefixes that no namespace declares. [`tidy`] mends these without moving any byte, so that
//! offsets still point into the user's file. It also bounds the nesting, on which the parser recurses.

pub use roxmltree::{Document, Node};

/// Deepest nesting of elements that is read.
pub const MAX_DEPTH: usize = 128;

/// Why a text is not XML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct XmlError {
    /// The byte at fault.
    pub offset: usize,
    /// The rest of a sentence that starts with the file's name.
    pub cause: String,
}

/// A text that is safe to parse.
#[derive(Debug)]
pub struct Tidy(String);

/// Blanks comments and declarations, and turns `prefix:name` into `prefix_name`.
pub fn tidy(text: &str) -> Result<Tidy, XmlError> {
    let cut_off = || XmlError {
        offset: text.trim_end().len(),
        cause: "is cut off: it ends inside an element".to_owned(),
    };
    let mut bytes = text.as_bytes().to_vec();
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(start) = text[at..].find('<').map(|found| at + found) {
        let tag = &text[start..];
        let through =
            |end: &str| tag.find(end).map(|found| start + found + end.len()).ok_or_else(cut_off);
        if tag.starts_with("<![CDATA[") {
            at = through("]]>")?;
        } else if tag.starts_with("<!") || tag.starts_with("<?") {
            at = through(if tag.starts_with("<!--") { "-->" } else { ">" })?;
            bytes[start..at]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
        } else {
            at = start + strip_prefixes(&mut bytes[start..]).ok_or_else(cut_off)?;
            if tag.starts_with("</") {
                depth = depth.saturating_sub(1);
            } else if !text[..at].ends_with("/>") {
                depth += 1;
            }
            if depth > MAX_DEPTH {
                return Err(XmlError {
                    offset: start,
                    cause: format!("nests more than {MAX_DEPTH} elements deep"),
                });
            }
        }
    }
    Ok(Tidy(String::from_utf8(bytes).expect("only whole characters were replaced, by ASCII")))
}

/// Replaces the colons outside quotes in the tag that starts `bytes`, and gives the tag's length.
fn strip_prefixes(bytes: &mut [u8]) -> Option<usize> {
    let mut quote = None;
    for (index, byte) in bytes.iter_mut().enumerate() {
        match (*byte, quote) {
            (b'"' | b'\'', None) => quote = Some(*byte),
            (found, Some(open)) if found == open => quote = None,
            (b':', None) => *byte = b'_',
            (b'>', None) => return Some(index + 1),
            _ => {}
        }
    }
    None
}

impl Tidy {
    /// The tree of elements.
    pub fn parse(&self) -> Result<Document<'_>, XmlError> {
        use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
        Document::parse(&self.0).map_err(|error| {
            if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) {
                let cause = "is cut off: its elements are not all closed".to_owned();
                return XmlError { offset: self.0.trim_end().len(), cause };
            }
            let lines =
                self.0.split_inclusive('\n').take((error.pos().row as usize).saturating_sub(1));
            let offset =
                lines.map(str::len).sum::<usize>() + (error.pos().col as usize).saturating_sub(1);
            XmlError {
                offset,
                cause: format!("is not valid XML: {}", crate::printable(&error.to_string())),
            }
        })
    }
}

/// The child elements of `node` with this name.
pub fn children<'a, 'i>(
    node: Node<'a, 'i>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

/// The first child element of `node` with this name.
pub fn child<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> Option<Node<'a, 'i>> {
    children(node, name).next()
}
