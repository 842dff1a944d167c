//! The default locale and charset, and how a few locales write numbers.
//!
//! The JDK finds its locale data through service loaders, at a cost of millions of steps in every run.

use super::Behaviour::{Native, Noted, Unsupported};
use super::{Behaviour, Call, Signature};
use crate::interpreter::Interpreter;
use crate::outcome::Stop;
use crate::shadow::{Shadow, Source};

const LOCALE: &str = "java/util/Locale";
const SYMBOLS: &str = "java/text/DecimalFormatSymbols";
const NUMBER_PATTERN: &str = "#,##0.###";
const NEW_SYMBOLS: &str = "java/text/DecimalFormatSymbols.<init>(Ljava/util/Locale;)V";

/// By variant, the default locale. Turkish has its own rules for case, and German a decimal comma.
const DEFAULT_LOCALES: [(&str, &str); 4] = [("en", "US"), ("tr", "TR"), EXOTIC_LOCALE, ("de", "DE")];
/// As a default, it stands for all locales with other digits, signs and calendars. Its data is made up.
const EXOTIC_LOCALE: (&str, &str) = ("ar", "EG");

pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        (LOCALE, "initDefault") => Native(|vm, _| vm.static_named(LOCALE, "US")),
        (LOCALE, "getDefault") => Native(|vm, _| vm.default_locale()),
        ("java/nio/charset/Charset", "defaultCharset") => Native(|vm, _| {
            let name = ["UTF-8", "ISO-8859-1", "US-ASCII"][vm.environment.variant_of(Source::Locale) as usize % 3];
            let name = vm.literal(name)?;
            vm.call_concrete("java/nio/charset/Charset.forName(Ljava/lang/String;)Ljava/nio/charset/Charset;", &[name])
        }),
        (SYMBOLS, "getInstance") if descriptor.starts_with("(Ljava/util/Locale;") => {
            Native(|vm, call| vm.construct_named(NEW_SYMBOLS, &[call[0]]))
        }
        ("java/text/DecimalFormat", "<init>") if descriptor == "()V" => Native(|vm, call| {
            let pattern = vm.literal(NUMBER_PATTERN)?;
            vm.call_concrete("java/text/DecimalFormat.<init>(Ljava/lang/String;)V", &[call[0], pattern])
        }),
        (SYMBOLS, "getNaN") => Noted(Source::Release),
        (SYMBOLS, "initialize") => Native(initialise_symbols),
        ("java/text/NumberFormat", "getInstance")
            if descriptor.starts_with("(Ljava/util/Locale;") && descriptor.contains("I)") =>
        {
            Native(number_format)
        }
        ("sun/util/locale/provider/LocaleProviderAdapter", "<clinit>") => {
            Unsupported("locale data other than for numbers")
        }
        _ => return None,
    })
}

impl<S: Shadow> Interpreter<S> {
    pub(super) fn default_locale(&mut self) -> Result<u64, Stop> {
        match self.environment.variant_of(Source::Locale) as usize % DEFAULT_LOCALES.len() {
            0 => self.static_named(LOCALE, "US"),
            other => self.new_locale(DEFAULT_LOCALES[other]),
        }
    }

    pub(super) fn new_locale(&mut self, (language, country): (&str, &str)) -> Result<u64, Stop> {
        let parts = [self.literal(language)?, self.literal(country)?];
        self.construct_named("java/util/Locale.<init>(Ljava/lang/String;Ljava/lang/String;)V", &parts)
    }

    pub(super) fn is_exotic_default(&mut self, locale: u64) -> Result<bool, Stop> {
        let (language, country) = self.locale_parts(locale)?;
        let default = DEFAULT_LOCALES[self.environment.variant as usize % DEFAULT_LOCALES.len()];
        Ok(default == EXOTIC_LOCALE && default == (&*language, &*country))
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
    zero: char,
    minus: char,
    exponent: &'static str,
    infinity: &'static str,
    not_a_number: &'static str,
}

const EXOTIC_STYLE: NumberStyle = NumberStyle {
    decimal: '\u{66b}',
    grouping: '\u{66c}',
    percent_pattern: "#,##0\u{a0}%",
    zero: '\u{660}',
    minus: '\u{2212}',
    exponent: "x10^",
    infinity: "INF",
    not_a_number: "?",
};

fn number_style<S: Shadow>(vm: &mut Interpreter<S>, locale: u64) -> Result<NumberStyle, Stop> {
    if vm.is_exotic_default(locale)? {
        return Ok(EXOTIC_STYLE);
    }
    let version = vm.java_version_of_variant();
    let (language, country) = vm.locale_parts(locale)?;
    if language == "fr" {
        vm.environment.touch(Source::Release);
    }
    let (decimal, grouping, percent_pattern) = match (&*language, &*country) {
        ("", "") | ("en", "" | "US" | "GB") | ("ja", "" | "JP") | ("zh", "" | "CN" | "TW") | ("ko", "" | "KR") => {
            ('.', ',', "#,##0%")
        }
        ("it", "" | "IT") | ("pt", "BR") => (',', '.', "#,##0%"),
        ("tr", "" | "TR") => (',', '.', if version == 8 { "% #,##0" } else { "%#,##0" }),
        ("de", "" | "DE") => (',', '.', if version == 8 { "#,##0%" } else { "#,##0\u{a0}%" }),
        ("fr", "" | "FR") if version >= 13 => (',', '\u{202f}', "#,##0\u{a0}%"),
        ("fr", "" | "FR") => (',', '\u{a0}', if version == 8 { "#,##0 %" } else { "#,##0\u{a0}%" }),
        _ => return Err(Stop::Unsupported(format!("the number formats of the locale {language}_{country}"))),
    };
    let not_a_number = if version == 8 { "\u{fffd}" } else { "NaN" };
    Ok(NumberStyle {
        decimal,
        grouping,
        percent_pattern,
        zero: '0',
        minus: '-',
        exponent: "E",
        infinity: "∞",
        not_a_number,
    })
}

fn initialise_symbols<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let NumberStyle { decimal, grouping, zero, minus, exponent, infinity, not_a_number, .. } =
        number_style(vm, call[1])?;
    let characters = [
        ("decimalSeparator", decimal),
        ("monetarySeparator", decimal),
        ("groupingSeparator", grouping),
        ("monetaryGroupingSeparator", grouping),
        ("patternSeparator", ';'),
        ("percent", '%'),
        ("perMill", '‰'),
        ("zeroDigit", zero),
        ("digit", '#'),
        ("minusSign", minus),
        ("exponential", 'E'),
    ];
    characters.into_iter().for_each(|(field, value)| vm.set_field_if_present(call[0], field, value.into()));
    let strings = [
        ("percentText", "%"),
        ("perMillText", "‰"),
        ("minusSignText", &minus.to_string()),
        ("exponentialSeparator", exponent),
        ("infinity", infinity),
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
        PERCENT => {
            vm.environment.touch(Source::Release);
            number_style(vm, call[0])?.percent_pattern
        }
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
