//! Whether Go's `regexp.Compile` takes a pattern (`regexp/syntax/parse.go`).
//!
//! Rust's `regex` would answer otherwise for `\Q..\E`, a bare `{`, `a{1001}`, `a**`, nested classes and more.

const MOST_REPEATS: u32 = 1000;

const POSIX_CLASSES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

const UNICODE_CLASSES: &str = "\
    Any C Cc Cf Cn Co Cs L LC Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs \
    Adlam Ahom Anatolian_Hieroglyphs Arabic Armenian Avestan Balinese Bamum Bassa_Vah Batak Bengali Bhaiksuki \
    Bopomofo Brahmi Braille Buginese Buhid Canadian_Aboriginal Carian Caucasian_Albanian Chakma Cham Cherokee \
    Chorasmian Common Coptic Cuneiform Cypriot Cypro_Minoan Cyrillic Deseret Devanagari Dives_Akuru Dogra Duployan \
    Egyptian_Hieroglyphs Elbasan Elymaic Ethiopic Georgian Glagolitic Gothic Grantha Greek Gujarati Gunjala_Gondi \
    Gurmukhi Han Hangul Hanifi_Rohingya Hanunoo Hatran Hebrew Hiragana Imperial_Aramaic Inherited \
    Inscriptional_Pahlavi Inscriptional_Parthian Javanese Kaithi Kannada Katakana Kawi Kayah_Li Kharoshthi \
    Khitan_Small_Script Khmer Khojki Khudawadi Lao Latin Lepcha Limbu Linear_A Linear_B Lisu Lycian Lydian Mahajani \
    Makasar Malayalam Mandaic Manichaean Marchen Masaram_Gondi Medefaidrin Meetei_Mayek Mende_Kikakui \
    Meroitic_Cursive Meroitic_Hieroglyphs Miao Modi Mongolian Mro Multani Myanmar Nabataean Nag_Mundari Nandinagari \
    New_Tai_Lue Newa Nko Nushu Nyiakeng_Puachue_Hmong Ogham Ol_Chiki Old_Hungarian Old_Italic Old_North_Arabian \
    Old_Permic Old_Persian Old_Sogdian Old_South_Arabian Old_Turkic Old_Uyghur Oriya Osage Osmanya Pahawh_Hmong \
    Palmyrene Pau_Cin_Hau Phags_Pa Phoenician Psalter_Pahlavi Rejang Runic Samaritan Saurashtra Sharada Shavian \
    Siddham SignWriting Sinhala Sogdian Sora_Sompeng Soyombo Sundanese Syloti_Nagri Syriac Tagalog Tagbanwa Tai_Le \
    Tai_Tham Tai_Viet Takri Tamil Tangsa Tangut Telugu Thaana Thai Tibetan Tifinagh Tirhuta Toto Ugaritic Vai \
    Vithkuqi Wancho Warang_Citi Yezidi Yi Zanabazar_Square";

/// Why a pattern does not compile.
type Checked<T = ()> = Result<T, &'static str>;

pub(super) fn check(pattern: &str) -> Checked {
    let mut parser = Parser { rest: pattern };
    // For each open group, the most copies of anything in it that counted repeats make.
    let mut groups = vec![1];
    // The same for what a repeat here would apply to.
    let mut operand: Option<u32> = None;
    let mut repeated = false;
    while let Some(character) = parser.next() {
        let times = match character {
            '*' | '+' | '?' => Some(1),
            '{' => parser.counts()?,
            _ => None,
        };
        if let Some(times) = times {
            parser.eat("?");
            let copies = operand.filter(|_| !repeated).ok_or("a repeat has nothing to repeat")?;
            operand = Some(if times == 0 { 1 } else { copies * times });
            if operand > Some(MOST_REPEATS) {
                return Err("it repeats more than 1000 times");
            }
        } else {
            let copies = groups.last_mut().expect("the outermost group stays open");
            *copies = operand.unwrap_or(1).max(*copies);
            operand = match character {
                '(' if parser.opens_group()? => {
                    groups.push(1);
                    None
                }
                '(' => operand,
                ')' if groups.len() == 1 => return Err("a `)` closes nothing"),
                ')' => groups.pop(),
                '|' => None,
                '[' => parser.class().map(|()| Some(1))?,
                '\\' if !parser.escape()? => operand,
                _ => Some(1),
            };
        }
        repeated = times.is_some();
    }
    if groups.len() == 1 { Ok(()) } else { Err("a `(` is not closed") }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn eat_any(&mut self, characters: &str) -> bool {
        self.rest.starts_with(|next| characters.contains(next)) && self.next().is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    /// After `{`: the larger count of a repeat, or none if the brace is just a brace.
    fn counts(&mut self) -> Checked<Option<u32>> {
        let count = |digits: &str| {
            let is_count = !digits.is_empty() && (digits == "0" || !digits.starts_with('0'));
            is_count.then(|| digits.parse().unwrap_or(u32::MAX)).filter(|_| !digits.contains(','))
        };
        let after = self.rest.trim_start_matches(|next: char| next.is_ascii_digit() || next == ',');
        let inside = &self.rest[..self.rest.len() - after.len()];
        let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
        let open_ended = most.is_empty();
        let counts = count(least).zip(count(if open_ended { least } else { most }));
        let Some(((least, most), rest)) = counts.zip(after.strip_prefix('}')) else { return Ok(None) };
        self.rest = rest;
        if least > most || most > MOST_REPEATS {
            return Err("a repeat's counts must rise, and be at most 1000");
        }
        Ok(Some(if open_ended { most.max(1) } else { most }))
    }

    /// After `(`: false for flags that stand alone, such as `(?i)`.
    fn opens_group(&mut self) -> Checked<bool> {
        const UNSUPPORTED: &str = "Go has no look-around, and no flags but i, m, s and U";
        if self.eat("?P<") || self.eat("?<") {
            let is_word = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            return self.until(">").filter(|name| !name.is_empty()).filter(is_word).map(|_| true).ok_or(UNSUPPORTED);
        }
        if !self.eat("?") {
            return Ok(true);
        }
        while self.eat_any("imsU") {}
        if self.eat("-") && !self.eat_any("imsU") {
            return Err(UNSUPPORTED);
        }
        while self.eat_any("imsU") {}
        self.next().filter(|end| ":)".contains(*end)).map(|end| end == ':').ok_or(UNSUPPORTED)
    }

    /// After a backslash outside a class: whether it stands for something that can be repeated.
    fn escape(&mut self) -> Checked<bool> {
        if self.eat("Q") {
            return Ok(!self.until("\\E").unwrap_or_else(|| std::mem::take(&mut self.rest)).is_empty());
        }
        if !self.eat_any("AbBz") && !self.class_escape()? {
            self.character_escape()?;
        }
        Ok(true)
    }

    fn class_escape(&mut self) -> Checked<bool> {
        if !self.eat_any("pP") {
            return Ok(self.eat_any("dDsSwW"));
        }
        let name = if self.eat("{") { self.until("}").map(str::to_owned) } else { self.next().map(String::from) };
        let is_known = name.is_some_and(|name| has_word(&UNICODE_CLASSES.to_lowercase(), &name.to_lowercase()));
        if is_known { Ok(true) } else { Err("it names an unknown Unicode class") }
    }

    fn character_escape(&mut self) -> Checked<u32> {
        const UNKNOWN: &str = "it has an escape that Go does not know";
        let is_octal = |character: char| character.is_digit(8);
        match self.next().ok_or("it ends with a backslash")? {
            first @ '0'..='7' if first == '0' || self.rest.starts_with(is_octal) => {
                let length = self.rest.chars().take(2).take_while(|&next| is_octal(next)).count();
                let digits = std::iter::once(first).chain((0..length).filter_map(|_| self.next()));
                Ok(digits.filter_map(|digit| digit.to_digit(8)).fold(0, |code, digit| code * 8 + digit))
            }
            'x' => {
                let digits = match self.eat("{") {
                    true => self.until("}").map(str::to_owned),
                    false => self.next().zip(self.next()).map(|(high, low)| String::from_iter([high, low])),
                };
                let code = digits.filter(|digits| !digits.starts_with('+')).map(|hex| u32::from_str_radix(&hex, 16));
                code.and_then(Result::ok).filter(|&code| code <= u32::from(char::MAX)).ok_or(UNKNOWN)
            }
            'a' => Ok(7),
            letter @ ('t' | 'n' | 'v' | 'f' | 'r') => Ok(9 + "tnvfr".find(letter).unwrap_or(0) as u32),
            other if other.is_ascii() && !other.is_ascii_alphanumeric() => Ok(other.into()),
            _ => Err(UNKNOWN),
        }
    }

    /// After `[`. A `]` that comes first is a member.
    fn class(&mut self) -> Checked {
        self.eat("^");
        loop {
            self.class_member()?;
            if self.eat("]") {
                return Ok(());
            }
        }
    }

    fn class_member(&mut self) -> Checked {
        if self.rest.strip_prefix("[:").is_some_and(|rest| rest.contains(":]")) && self.eat("[:") {
            let is_known = self.until(":]").is_some_and(|name| has_word(POSIX_CLASSES, name));
            return if is_known { Ok(()) } else { Err("it names an unknown character class") };
        }
        let start = self.rest;
        if self.eat("\\") && self.class_escape()? {
            return Ok(());
        }
        self.rest = start;
        let low = self.class_character()?;
        if !self.rest.starts_with("-]") && self.eat("-") && self.class_character()? < low {
            return Err("a range of characters runs backwards");
        }
        Ok(())
    }

    fn class_character(&mut self) -> Checked<u32> {
        match self.next().ok_or("a `[` is not closed")? {
            '\\' => self.character_escape(),
            character => Ok(character.into()),
        }
    }
}

/// A class's name can be negated with `^`.
fn has_word(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name.strip_prefix('^').unwrap_or(name))
}
