//! Spares each `Scanner` the work of reading its locale and compiling its patterns for numbers.
//!
//! One model scanner does that work between runs, and others in its locale copy the results, which never change.

use super::Behaviour::Native;
use super::{Behaviour, Call, Signature};
use crate::interpreter::Interpreter;
use crate::names::OBJECT;
use crate::observer::is_symbolic;
use crate::outcome::Stop;
use crate::shadow::{Shadow, Source};
use crate::synthetic::ClassBuilder;

const SCANNER: &str = "java/util/Scanner";
/// The class whose initialiser prepares the model.
const HOLDER: &str = "$ModelScanner";

/// What `useLocale` sets from a locale.
const LOCALE_FIELDS: [&str; 9] = [
    "locale",
    "groupSeparator",
    "decimalSeparator",
    "nanString",
    "infinityString",
    "positivePrefix",
    "negativePrefix",
    "positiveSuffix",
    "negativeSuffix",
];

pub(super) fn find<S: Shadow>(Signature { class, name, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        (HOLDER, "<clinit>") => Native(prepare_model),
        (SCANNER, "useLocale") => Native(use_locale),
        (SCANNER, "integerPattern") => Native(integer_pattern),
        (SCANNER, "buildFloatAndDecimalPattern") => Native(build_float_patterns),
        (SCANNER, "processFloatToken") => Native(process_float_token),
        _ => return None,
    })
}

fn prepare_model<S: Shadow>(vm: &mut Interpreter<S>, _: &Call<S>) -> Result<u64, Stop> {
    vm.program.load(SCANNER).and_then(|class| vm.ensure_initialised(class))?;
    let (model, nothing) = (vm.sole_instance(SCANNER)?, vm.literal("")?);
    vm.call_concrete("java/util/Scanner.<init>(Ljava/lang/String;)V", &[model, nothing])?;
    vm.call_concrete("java/util/Scanner.integerPattern()Ljava/util/regex/Pattern;", &[model])?;
    // These two are kept in static fields, which a run would have to fill again.
    vm.call_concrete("java/util/Scanner.linePattern()Ljava/util/regex/Pattern;", &[])?;
    vm.call_concrete("java/util/Scanner.separatorPattern()Ljava/util/regex/Pattern;", &[])?;
    vm.call_concrete("java/util/Scanner.buildFloatAndDecimalPattern()V", &[model])
}

/// The model, if `scanner` is another one and may copy from it for this locale.
fn model_for<S: Shadow>(vm: &mut Interpreter<S>, scanner: u64, locale: u64) -> Result<Option<u64>, Stop> {
    let holder = match vm.program.linked(HOLDER) {
        Some(holder) => holder,
        None => {
            let mut holder = ClassBuilder::new(HOLDER.into(), OBJECT);
            holder.native("<clinit>", "()V", true);
            vm.program.define(holder.finish())?
        }
    };
    vm.ensure_initialised(holder)?;
    let model = vm.sole_instance(SCANNER)?;
    if model == scanner {
        return Ok(None);
    }
    let arguments = [vm.field(model, "locale")?, locale];
    let is_same = vm.call_concrete("java/util/Locale.equals(Ljava/lang/Object;)Z", &arguments)? != 0;
    Ok(is_same.then_some(model))
}

/// Copies fields from the model, or else runs the method that sets them.
fn copy_or_run<S: Shadow>(
    vm: &mut Interpreter<S>,
    call: &Call<S>,
    model: Option<u64>,
    fields: &[&str],
) -> Result<(), Stop> {
    let Some(model) = model else { return vm.interpret(call.method, call.arguments).map(drop) };
    fields.iter().try_for_each(|field| vm.set_field(call[0], field, vm.field(model, field)?))
}

fn use_locale<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let is_new = vm.field(call[0], "locale")? == 0;
    let model = if is_new { model_for(vm, call[0], call[1])? } else { None };
    // The locale's word for NaN depends on the release.
    vm.environment.touch(Source::Release);
    copy_or_run(vm, call, model, &LOCALE_FIELDS).map(|()| call[0])
}

fn integer_pattern<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    if vm.field(call[0], "integerPattern")? == 0 {
        let (is_decimal, locale) = (vm.field(call[0], "radix")? == 10, vm.field(call[0], "locale")?);
        let model = if is_decimal { model_for(vm, call[0], locale)? } else { None };
        copy_or_run(vm, call, model, &["integerPattern"])?;
    }
    vm.field(call[0], "integerPattern")
}

fn build_float_patterns<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let model = model_for(vm, call[0], vm.field(call[0], "locale")?)?;
    copy_or_run(vm, call, model, &["floatPattern", "decimalPattern"]).map(|()| 0)
}

/// A token that is already as Java writes it would go through two regular expressions unchanged.
fn process_float_token<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let token = vm.text(call[1]);
    let is_plain = token.bytes().all(|byte| byte.is_ascii_digit() || b"-.E".contains(&byte));
    let has_point = ["\\.", "\\x{2e}"].contains(&&*vm.text(vm.field(call[0], "decimalSeparator")?));
    let has_shadows = vm.heap.contents(vm.string_cells(call[1])).iter().any(is_symbolic);
    if is_plain && has_point && !has_shadows {
        return Ok(call[1]);
    }
    vm.interpret(call.method, call.arguments).map(|text| text.bits)
}
