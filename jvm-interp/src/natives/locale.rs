//! The default locale, charset and time zone, and how a few locales write numbers.
//!
//! The JDK finds its locale data through service loaders, at a cost of millions of steps in every run.

use super::Behaviour::{Native, Unsupported};
use super::{Behaviour, Call, Signature};
use crate::interpreter::Interpreter;
use crate::ops::Bits;
use crate::outcome::Stop;
use crate::shadow::{Shadow, Source};

const LOCALE: &str = "java/util/Locale";
const SYMBOLS: &str = "java/text/DecimalFormatSymbols";
const NUMBER_PATTERN: &str = "#,##0.###";
const NEW_SYMBOLS: &str = "java/text/DecimalFormatSymbols.<init>(Ljava/util/Locale;)V";

pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        (LOCALE, "initDefault") => Native(|vm, _| vm.static_named(LOCALE, "US")),
        (LOCALE, "getDefault") => Native(|vm, _| vm.default_locale()),
        ("java/nio/charset/Charset", "defaultCharset") => Native(|vm, _| {
            // Since Java 18 it is the same everywhere.
            let varies = vm.program.class_path.java_version() < 18 && variant(vm) % 2 == 1;
            let name = vm.literal(if varies { "ISO-8859-1" } else { "UTF-8" })?;
            vm.call_concrete("java/nio/charset/Charset.forName(Ljava/lang/String;)Ljava/nio/charset/Charset;", &[name])
        }),
        ("java/util/TimeZone", "getDefaultRef") => Native(|vm, _| {
            let hours = zone_hours(vm);
            let arguments = [(hours * 3_600_000).raw(), vm.literal(&format!("GMT+{hours:02}:00"))?];
            vm.construct_named("java/util/SimpleTimeZone.<init>(ILjava/lang/String;)V", &arguments)
        }),
        ("java/time/ZoneId", "systemDefault") => Native(|vm, _| {
            let hours = zone_hours(vm);
            vm.call_concrete("java/time/ZoneOffset.ofHours(I)Ljava/time/ZoneOffset;", &[hours.raw()])
        }),
        (SYMBOLS, "getInstance") if descriptor.starts_with("(Ljava/util/Locale;") => {
            Native(|vm, call| vm.construct_named(NEW_SYMBOLS, &[call[0]]))
        }
        ("java/text/DecimalFormat", "<init>") if descriptor == "()V" => Native(|vm, call| {
            let pattern = vm.literal(NUMBER_PATTERN)?;
            vm.call_concrete("java/text/DecimalFormat.<init>(Ljava/lang/String;)V", &[call[0], pattern])
        }),
        (SYMBOLS, "initialize") => Native(initialise_symbols),
        ("java/text/NumberFormat", "getInstance")
            if descriptor.starts_with("(Ljava/util/Locale;") && descriptor.contains("I)") =>
        {
            Native(number_format)
        }
        ("sun/util/locale/provider/LocaleProviderAdapter", "<clinit>") => {
            Unsupported("locale data other than for numbers")
        }
        ("sun/util/calendar/ZoneInfoFile" | "java/time/zone/ZoneRulesProvider", "<clinit>") => {
            Unsupported("time zone data")
        }
        _ => return None,
    })
}

fn variant<S: Shadow>(vm: &mut Interpreter<S>) -> u32 {
    vm.environment.touch(Source::Locale);
    vm.environment.variant
}

fn zone_hours<S: Shadow>(vm: &mut Interpreter<S>) -> i32 {
    (variant(vm) % 12 * 11 % 12) as i32
}

impl<S: Shadow> Interpreter<S> {
    pub(super) fn default_locale(&mut self) -> Result<u64, Stop> {
        let name = ["US", "GERMANY", "FRANCE", "UK"][variant(self) as usize % 4];
        self.static_named(LOCALE, name)
    }

    /// The language and the country.
    pub(super) fn locale_parts(&mut self, locale: u64) -> Result<(String, String), Stop> {
        let language = self.call_concrete("java/util/Locale.getLanguage()Ljava/lang/String;", &[locale])?;
        let country = self.call_concrete("java/util/Locale.getCountry()Ljava/lang/String;", &[locale])?;
        Ok((self.text(language), self.text(country)))
    }
}

struct NumberStyle {
    decimal: char,
    grouping: char,
    percent_pattern: &'static str,
}

fn number_style<S: Shadow>(vm: &mut Interpreter<S>, locale: u64) -> Result<NumberStyle, Stop> {
    let version = vm.program.class_path.java_version();
    let (language, country) = vm.locale_parts(locale)?;
    let (decimal, grouping, percent_pattern) = match (&*language, &*country) {
        ("", "") | ("en", "" | "US" | "GB") | ("ja", "" | "JP") | ("zh", "" | "CN" | "TW") | ("ko", "" | "KR") => {
            ('.', ',', "#,##0%")
        }
        ("it", "" | "IT") | ("pt", "BR") => (',', '.', "#,##0%"),
        ("de", "" | "DE") => (',', '.', if version == 8 { "#,##0%" } else { "#,##0\u{a0}%" }),
        ("fr", "" | "FR") if version >= 13 => (',', '\u{202f}', "#,##0\u{a0}%"),
        ("fr", "" | "FR") => (',', '\u{a0}', if version == 8 { "#,##0 %" } else { "#,##0\u{a0}%" }),
        _ => return Err(Stop::Unsupported(format!("the number formats of the locale {language}_{country}"))),
    };
    Ok(NumberStyle { decimal, grouping, percent_pattern })
}

fn initialise_symbols<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let NumberStyle { decimal, grouping, .. } = number_style(vm, call[1])?;
    let not_a_number = if vm.program.class_path.java_version() == 8 { "\u{fffd}" } else { "NaN" };
    let characters = [
        ("decimalSeparator", decimal),
        ("monetarySeparator", decimal),
        ("groupingSeparator", grouping),
        ("monetaryGroupingSeparator", grouping),
        ("patternSeparator", ';'),
        ("percent", '%'),
        ("perMill", '‰'),
        ("zeroDigit", '0'),
        ("digit", '#'),
        ("minusSign", '-'),
        ("exponential", 'E'),
    ];
    characters.into_iter().for_each(|(field, value)| vm.set_field_if_present(call[0], field, value.into()));
    let strings = [
        ("percentText", "%"),
        ("perMillText", "‰"),
        ("minusSignText", "-"),
        ("exponentialSeparator", "E"),
        ("infinity", "∞"),
        ("NaN", not_a_number),
    ];
    for (field, text) in strings {
        let string = vm.literal(text)?;
        vm.set_field_if_present(call[0], field, string);
    }
    vm.set_field(call[0], "locale", call[1]).map(|()| 0)
}

/// The private factory behind all of `NumberFormat`'s, whose last argument says which one was called.
fn number_format<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    const NUMBER: u64 = 0;
    const PERCENT: u64 = 2;
    const INTEGER: u64 = 4;
    let choice = call[call.arguments.len() - 1];
    let pattern = match choice {
        NUMBER => NUMBER_PATTERN,
        INTEGER => "#,##0",
        PERCENT => number_style(vm, call[0])?.percent_pattern,
        _ => return Err(Stop::Unsupported("currency and compact number formats".into())),
    };
    let arguments = [vm.literal(pattern)?, vm.construct_named(NEW_SYMBOLS, &[call[0]])?];
    let format = vm.construct_named(
        "java/text/DecimalFormat.<init>(Ljava/lang/String;Ljava/text/DecimalFormatSymbols;)V",
        &arguments,
    )?;
    vm.call_concrete("java/text/NumberFormat.setParseIntegerOnly(Z)V", &[format, (choice == INTEGER).into()])?;
    Ok(format)
}
