//! The default time zone, and the calendar that a locale implies.

use super::Behaviour::{Native, Shadowed, Unsupported};
use super::{Behaviour, Call, Signature};
use crate::interpreter::Interpreter;
use crate::observer::SlotOf;
use crate::ops::Bits;
use crate::outcome::Stop;
use crate::shadow::{Shadow, Slot, Source};

const RULES: &str = "java/time/zone/ZoneRules";
const SIMPLE_ZONE: &str = "java/util/SimpleTimeZone";
const WEEK_DATA: &str = "sun/util/locale/provider/CalendarDataUtility";

/// The offset in seconds of the variant that stands for all zones with daylight saving time.
/// Those change on many different dates, so this one gives another offset each time that it is asked.
const SHIFTING_OFFSET: i32 = 3 * 3600 + 7 * 60 + 29;

/// By variant, the name and the offset in seconds. Two lie beyond every real zone, so that a date which differs
/// anywhere differs in one of them. Real offsets have had odd minutes and seconds too.
/// The last has the name of a real zone, for libraries that look the name up in their own data.
const ZONES: [(&str, i32); 4] = [
    ("UTC", 0),
    ("GMT+14:45:17", 14 * 3600 + 45 * 60 + 17),
    ("GMT-12:20:43", -(12 * 3600 + 20 * 60 + 43)),
    ("America/St_Johns", SHIFTING_OFFSET),
];

pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        ("java/util/TimeZone", "getDefaultRef") => Native(|vm, _| {
            let (name, seconds) = default_zone(vm);
            let arguments = [(seconds * 1000).raw(), vm.literal(name)?];
            vm.construct_named("java/util/SimpleTimeZone.<init>(ILjava/lang/String;)V", &arguments)
        }),
        ("java/time/ZoneId", "systemDefault") => Native(|vm, _| {
            let (name, seconds) = default_zone(vm);
            let offset = zone_offset(vm, seconds)?;
            let fixed = "java/time/zone/ZoneRules.of(Ljava/time/ZoneOffset;)Ljava/time/zone/ZoneRules;";
            let arguments = [vm.literal(name)?, vm.call_concrete(fixed, &[offset])?];
            vm.construct_named("java/time/ZoneRegion.<init>(Ljava/lang/String;Ljava/time/zone/ZoneRules;)V", &arguments)
        }),
        (RULES, "getOffset" | "getOffsetInfo") => Shadowed(offset_of_rules),
        (SIMPLE_ZONE, "getOffsets" | "getOffset") if descriptor.starts_with("(J") => Shadowed(offset_of_zone),
        (RULES, "isFixedOffset" | "isDaylightSavings")
        | (SIMPLE_ZONE, "useDaylightTime" | "observesDaylightTime" | "inDaylightTime" | "getDSTSavings") => {
            Shadowed(daylight_saving)
        }
        ("sun/util/calendar/ZoneInfoFile" | "java/time/zone/ZoneRulesProvider", "<clinit>") => {
            Unsupported("time zone data")
        }

        (WEEK_DATA, "retrieveFirstDayOfWeek") => Native(|vm, call| Ok(week_rule(vm, call[0])?.0)),
        (WEEK_DATA, "retrieveMinimalDaysInFirstWeek") => Native(|vm, call| Ok(week_rule(vm, call[0])?.1)),
        ("java/util/Calendar", "createCalendar") => Native(create_calendar),
        _ => return None,
    })
}

fn default_zone<S: Shadow>(vm: &mut Interpreter<S>) -> (&'static str, i32) {
    ZONES[vm.environment.variant_of(Source::Locale) as usize % ZONES.len()]
}

fn zone_offset<S: Shadow>(vm: &mut Interpreter<S>, seconds: i32) -> Result<u64, Stop> {
    vm.call_concrete("java/time/ZoneOffset.ofTotalSeconds(I)Ljava/time/ZoneOffset;", &[seconds.raw()])
}

fn is_shifting<S: Shadow>(vm: &Interpreter<S>, seconds: i32) -> bool {
    seconds == SHIFTING_OFFSET && ZONES[vm.environment.variant as usize % ZONES.len()].1 == SHIFTING_OFFSET
}

fn shifted_offset<S: Shadow>(vm: &mut Interpreter<S>) -> i32 {
    SHIFTING_OFFSET + 1 + (vm.environment.draw(Source::Locale) % (6 * 3600)) as i32
}

fn offset_of_rules<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let offset = vm.interpret(call.method, call.arguments)?;
    if !vm.field(offset.bits, "totalSeconds").is_ok_and(|seconds| is_shifting(vm, seconds as i32)) {
        return Ok(offset);
    }
    let seconds = shifted_offset(vm);
    zone_offset(vm, seconds).map(Slot::concrete)
}

fn offset_of_zone<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let millis = vm.interpret(call.method, call.arguments)?;
    if !is_shifting(vm, millis.bits as i32 / 1000) {
        return Ok(millis);
    }
    let shifted = Slot::concrete((shifted_offset(vm) * 1000).raw());
    // `getOffsets` may be given an array for the parts of the offset.
    vm.heap.set(call[2], 0, shifted);
    Ok(shifted)
}

/// The shifting zone gives the opposite answer to a fixed one.
fn daylight_saving<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let answer = vm.interpret(call.method, call.arguments)?;
    let seconds = match vm.field(call[0], "standardOffsets") {
        Ok(offsets) => vm.field(vm.heap.get(offsets, 0).bits, "totalSeconds")? as i32,
        Err(_) => vm.field(call[0], "rawOffset")? as i32 / 1000,
    };
    Ok(if is_shifting(vm, seconds) { Slot::concrete((answer.bits == 0).into()) } else { answer })
}

/// The first day of the week, counted from Sunday as 1, and how many days the first week of a year needs.
/// Releases differ on a locale without a country.
fn week_rule<S: Shadow>(vm: &mut Interpreter<S>, locale: u64) -> Result<(u64, u64), Stop> {
    let (language, country) = vm.locale_parts(locale)?;
    match (&*language, &*country) {
        ("en", "US") | ("ja", "JP") | ("ko", "KR") | ("zh", "TW") => Ok((1, 1)),
        ("en", "GB") | ("de", "DE") | ("fr", "FR") | ("it", "IT") => Ok((2, 4)),
        ("tr", "TR") => Ok((2, 1)),
        ("ar", "EG") => Ok((7, 1)),
        _ => Err(Stop::Unsupported(format!("the week rules of the locale {language}_{country}"))),
    }
}

/// One variant's default locale has Buddhist years, as Thailand's has.
fn create_calendar<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let constructor = match vm.is_exotic_default(call[1])? {
        true => "sun/util/BuddhistCalendar.<init>(Ljava/util/TimeZone;Ljava/util/Locale;)V",
        false => "java/util/GregorianCalendar.<init>(Ljava/util/TimeZone;Ljava/util/Locale;)V",
    };
    vm.construct_named(constructor, &[call[0], call[1]])
}
