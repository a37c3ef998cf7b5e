//! Words for error messages: "did you mean", and users' text made safe to print.

/// Longer names are no slip of the finger, and comparing them costs quadratic time.
const LONGEST_COMPARED: usize = 100;

/// The known name that `name` is most likely a slip for, if any is close.
///
/// Letter case is ignored. Close means about one edit in three letters, or that one name holds the
/// other. The first of equally close names wins.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_COMPARED {
        return None;
    }
    let name = name.to_lowercase();
    let rank = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let lengths = [name.chars().count(), candidate.chars().count()];
        let (shorter, longer) = (lengths[0].min(lengths[1]), lengths[0].max(lengths[1]));
        let edits = strsim::osa_distance(&name, &candidate);
        let slip = edits < longer && edits <= (longer / 3).max(1);
        let part = shorter >= 3 && (candidate.contains(&name) || name.contains(&candidate));
        (slip || part).then_some((!slip, edits))
    };
    known
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_COMPARED)
        .filter_map(|candidate| Some((rank(candidate)?, candidate)))
        .min_by_key(|(rank, _)| *rank)
        .map(|(_, candidate)| candidate)
}

/// The mend for an unknown name: the nearest known one, or else a list of them.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 24;
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(near) = nearest(name, known.iter().copied()) {
        return format!("did you mean `{}`?", printable(near));
    }
    let listed: Vec<String> =
        known.iter().take(LISTED).map(|name| format!("`{}`", printable(name))).collect();
    match known.len() {
        0 => "there are none to choose from".to_owned(),
        1 => format!("the only choice is {}", listed[0]),
        2..=LISTED => format!("the choices are {}", listed.join(", ")),
        all => format!("the choices are {} and {} more", listed.join(", "), all - LISTED),
    }
}

/// A user's text as it may be quoted in a message: one short line, with no control characters.
pub fn printable(text: &str) -> String {
    const LONGEST: usize = 80;
    let mut shown: String = text.chars().take(LONGEST).map(visible).collect();
    if text.chars().nth(LONGEST).is_some() {
        shown.push('…');
    }
    shown
}

/// The character itself, or a stand-in if a terminal would act on it.
pub(crate) fn visible(c: char) -> char {
    match c {
        '\t' | '\n' | '\r' => ' ',
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    }
}
