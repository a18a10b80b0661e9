//! Turns bytes into clean lines that keep their numbers, and tells each line's parts.

mod blocks;
mod class;
mod clean;
mod decode;
mod entry;
mod excerpt;
mod few_words;
mod header;
mod level;
mod lines;
mod mask;
mod paste;
mod time;
mod wording;
mod wrapper;

pub(crate) use self::blocks::{ALIGNMENT, Blocks, padding};
pub(crate) use self::class::Class;
pub(crate) use self::clean::{strip_escapes, uncoloured, unescape};
pub(crate) use self::decode::{Document, SAMPLE, decode, has_only_carriage_returns, is_binary, lossy};
pub(crate) use self::entry::{Entry, LastStamp, Origin, Prefix, cri_payload};
pub(crate) use self::excerpt::{MAX_EXCERPT, excerpt};
pub(crate) use self::few_words::FewWords;
pub(crate) use self::header::klog;
pub(crate) use self::level::Level;
pub(crate) use self::lines::{Block, ByteRange, Line, LineSpan, OVERLAP, Texts};
pub(crate) use self::mask::{constant_words, fingerprint, is_generated_name, is_random};
pub(crate) use self::paste::{MAX_PASTE, Wrapped, unquote, wrapped_lines};
pub(crate) use self::time::{Time, ZONE_STEP};
pub(crate) use self::wording::{has_error_word, is_stack_frame, opens_value};
pub(crate) use self::wrapper::as_printed;
