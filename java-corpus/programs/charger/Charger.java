package charger;

/** Controls the charging of one lithium cell, from a reading of its sensors every minute. */
public final class Charger {
    /** What the charger is doing. */
    public enum Mode { IDLE, PRECHARGE, BULK, ABSORB, SETTLE, FULL, TOP_UP, COOLING, FAULT }

    private static final double PRESENT_VOLTS = 2.0;
    private static final double DEPLETED_VOLTS = 3.0;
    private static final double WORN_VOLTS = 3.9;
    private static final double RECHARGE_VOLTS = 4.05;
    private static final double TARGET_VOLTS = 4.2;
    private static final double MAX_VOLTS = 4.3;
    private static final double RATED_AMPS = 2.0;
    private static final double TAPER_AMPS = 0.1;
    private static final int HOT_CELSIUS = 45;
    private static final int COOL_CELSIUS = 38;
    private static final int MAX_PRECHARGE_MINUTES = 20;
    private static final int SETTLE_MINUTES = 10;
    private static final int MAX_OVERHEATS = 3;

    private Mode mode = Mode.IDLE;
    private int minutesInMode;
    private int streak;
    private int overheats;

    /** Takes a reading, and gives the current to supply until the next, in amperes. */
    public double step(double volts, double amps, int celsius) {
        minutesInMode++;
        if (volts > MAX_VOLTS || amps > 1.5 * RATED_AMPS) {
            enter(Mode.FAULT);
        } else if (celsius > HOT_CELSIUS && isCharging()) {
            overheats++;
            enter(overheats < MAX_OVERHEATS ? Mode.COOLING : Mode.FAULT);
        } else {
            advance(volts, amps, celsius);
        }
        return supply(celsius);
    }

    /** Clears a fault, as the button on the case does, and says whether there was one. */
    public boolean acknowledge() {
        if (mode != Mode.FAULT) {
            return false;
        }
        overheats = 0;
        enter(Mode.IDLE);
        return true;
    }

    public Mode mode() {
        return mode;
    }

    private void advance(double volts, double amps, int celsius) {
        switch (mode) {
            case IDLE:
                if (holdsFor(3, volts >= PRESENT_VOLTS)) {
                    enter(volts < DEPLETED_VOLTS ? Mode.PRECHARGE : Mode.BULK);
                }
                break;
            case PRECHARGE:
                if (holdsFor(4, volts >= DEPLETED_VOLTS)) {
                    enter(Mode.BULK);
                } else if (minutesInMode >= MAX_PRECHARGE_MINUTES) {
                    enter(Mode.FAULT);
                }
                break;
            case BULK:
                if (holdsFor(5, volts >= TARGET_VOLTS)) {
                    enter(Mode.ABSORB);
                }
                break;
            case ABSORB:
                if (holdsFor(8, amps < TAPER_AMPS)) {
                    enter(Mode.SETTLE);
                }
                break;
            case SETTLE:
                // A cell that can't hold its voltage without current is worn out.
                if (minutesInMode >= SETTLE_MINUTES) {
                    enter(volts < WORN_VOLTS ? Mode.FAULT : Mode.FULL);
                }
                break;
            case FULL:
                if (volts < PRESENT_VOLTS) {
                    enter(Mode.IDLE);
                } else if (holdsFor(4, volts < RECHARGE_VOLTS)) {
                    enter(Mode.TOP_UP);
                }
                break;
            case TOP_UP:
                if (holdsFor(5, volts >= TARGET_VOLTS && amps < TAPER_AMPS)) {
                    enter(Mode.FULL);
                }
                break;
            case COOLING:
                if (holdsFor(6, celsius <= COOL_CELSIUS)) {
                    enter(Mode.IDLE);
                }
                break;
            default:
                break;
        }
    }

    private double supply(int celsius) {
        if (!isCharging()) {
            return 0.0;
        }
        // Lithium plates the anode of a cold cell that is charged fast.
        return mode == Mode.PRECHARGE || celsius < 10 ? RATED_AMPS / 10.0 : RATED_AMPS;
    }

    private boolean isCharging() {
        return mode == Mode.PRECHARGE || mode == Mode.BULK || mode == Mode.ABSORB || mode == Mode.TOP_UP;
    }

    /** Whether a condition has held for so many readings in a row. One alone may be noise. */
    private boolean holdsFor(int readings, boolean condition) {
        streak = condition ? streak + 1 : 0;
        return streak >= readings;
    }

    private void enter(Mode next) {
        mode = next;
        minutesInMode = 0;
        streak = 0;
    }
}
