import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.NumberFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.WeekFields;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.ResourceBundle;
import java.util.TimeZone;

/** Each method of Varying gives another text on some machine or release, and each of Constant the same on all. */
class Machines {
    static ZoneId zone() { return ZoneId.systemDefault(); }

    static class Point {
        int x;
        int y;
    }

    static class Letters {
        static final boolean[] TABLE = {Character.isLetter('a'), Character.isLetter((char) 0x870)};
    }

    static class Varying {
        static String upperCase() { return "min".toUpperCase(); }
        static String digits() { return String.format("%d", 42); }
        static String bytes() { return "" + "\u00e9".getBytes().length; }
        static String lineEnd() { return String.format(Locale.ROOT, "%n"); }
        static String translation() { return ResourceBundle.getBundle("Greetings", Locale.US).getString("greeting"); }
        static String minute() { return "" + Instant.EPOCH.atZone(zone()).getMinute(); }
        static String second() { return "" + Instant.EPOCH.atZone(zone()).getSecond(); }
        static String dayAtNoon() { return "" + Instant.ofEpochSecond(43_200).atZone(zone()).getDayOfMonth(); }
        static String hasSummerTime() { return "" + TimeZone.getDefault().useDaylightTime(); }
        static String firstDay() { return "" + WeekFields.of(Locale.getDefault()).getFirstDayOfWeek(); }
        static String week() { return "" + new GregorianCalendar(2021, 0, 1).get(Calendar.WEEK_OF_YEAR); }
        static String french() { return NumberFormat.getInstance(Locale.FRANCE).format(12345); }
        static String spelling() { return Double.toString(2e23); }
        static String floatLength() { return "" + new StringBuilder().append(7.54e12f).length(); }
        static String scale() { return "" + BigDecimal.valueOf(2e23).scale(); }
        static String formatted() { return String.format(Locale.ROOT, "%.0f", 2e23); }
        static String decimalFormat() { return new DecimalFormat("0", new DecimalFormatSymbols(Locale.US)).format(2e23); }
        static String hash() { return "" + Locale.US.hashCode(); }
        static String isRegion() { return "" + TimeZone.getDefault().getID().contains("/"); }
        static String wordStart() { return "" + "\u00e9a".matches(".\\ba"); }
        static String interfaces() { return "" + String.class.getInterfaces().length; }
        static String fieldCount() { return "" + Point.class.getDeclaredFields().length; }
        static String methodCount() { return "" + Point.class.getDeclaredMethods().length; }
        static String firstField() { return Point.class.getDeclaredFields()[0].getName(); }
        static String letterTable() { return "" + Letters.TABLE[1]; }

        static String lengthOfDay() {
            LocalDate day = LocalDate.of(2020, 3, 8);
            return "" + Duration.between(day.atStartOfDay(zone()), day.plusDays(1).atStartOfDay(zone()));
        }

        static String lengthOfCalendarDay() {
            return "" + (new GregorianCalendar(2020, 2, 9).getTimeInMillis() - new GregorianCalendar(2020, 2, 8).getTimeInMillis());
        }

        static String message() {
            try {
                return "ab".substring(7);
            } catch (IndexOutOfBoundsException e) {
                return e.getMessage();
            }
        }

        static String year() {
            Calendar calendar = Calendar.getInstance();
            calendar.setTime(new Date(1_000_000_000_000L));
            return "" + calendar.get(Calendar.YEAR);
        }
    }

    static class Constant {
        static String upperCase() { return "abc".toUpperCase() + "min".toUpperCase(Locale.ROOT); }
        static String instant() { return "" + Instant.EPOCH.atZone(zone()).toEpochSecond() / 100_000; }
        static String week() { return "" + WeekFields.of(Locale.GERMANY).getMinimalDaysInFirstWeek(); }
        static String spelling() { return String.valueOf(0.1 + 0.2) + String.valueOf(Double.MAX_VALUE) + " " + BigDecimal.valueOf(1.25); }
        static String roundTrip() { return "" + (Double.parseDouble(String.valueOf(2e23)) == 2e23); }
        static String fewDigits() { return String.format(Locale.ROOT, "%.2e", 2e23); }
        static String oldLetters() { return "" + Character.isLetter('\u0416') + Letters.TABLE[0]; }

        static String ownMessage() { return new IllegalStateException("mine").getMessage(); }

        static String realFields() {
            int count = 0;
            for (Field field : Point.class.getDeclaredFields()) {
                field.setAccessible(true);
                count += field.isSynthetic() ? 0 : 1;
            }
            return "" + count;
        }
    }

    /** What these do depends on the release in ways that no variant can stand for. */
    static class Refused {
        static String newLetter() { return "" + Character.isLetter((char) 0x870); }
        static String newCase() { return "\ua7c0".toLowerCase(Locale.ROOT); }
        static String hugeScale() { return "" + BigDecimal.ZERO.setScale(Integer.MAX_VALUE).signum(); }
        static String hugeExponent() { return "" + new BigDecimal("1e999999999").signum(); }
    }

    static String properties(int c) {
        return Character.getType(c) + " " + Character.toUpperCase(c) + " " + Character.toLowerCase(c) + " "
                + Character.getNumericValue(c) + Character.isAlphabetic(c) + Character.isLowerCase(c)
                + Character.isUpperCase(c) + Character.isMirrored(c) + Character.isJavaIdentifierPart(c);
    }
}
