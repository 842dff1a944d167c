package tcas;

/** Tells a pilot to climb or descend when another aircraft comes close. Heights are in feet. */
public final class Advisor {
    private static final int UNRESOLVED = 0;
    private static final int CLIMB = 1;
    private static final int DESCEND = 2;

    private static final int NO_INTENT = 0;
    private static final int EQUIPPED = 1;

    private static final int MAX_OWN_RATE = 600;
    private static final int ALERT_SEPARATION = 600;
    private static final int MIN_SEPARATION = 300;
    private static final int CLIMB_BIAS = 100;

    /** The separation that a manoeuvre must give, for each altitude layer. */
    private static final int[] THRESHOLDS = {400, 500, 640, 740};

    private static int verticalSeparation;
    private static int highConfidence;
    private static int reportsValid;
    private static int ownAltitude;
    private static int ownRate;
    private static int otherAltitude;
    private static int layer;
    private static int upSeparation;
    private static int downSeparation;
    private static int otherIntent;
    private static int otherCapability;
    private static int climbInhibited;

    private Advisor() {}

    public static int advise(int verticalSeparation, int highConfidence, int reportsValid,
            int ownAltitude, int ownRate, int otherAltitude, int layer, int upSeparation,
            int downSeparation, int otherIntent, int otherCapability, int climbInhibited) {
        Advisor.verticalSeparation = verticalSeparation;
        Advisor.highConfidence = highConfidence;
        Advisor.reportsValid = reportsValid;
        Advisor.ownAltitude = ownAltitude;
        Advisor.ownRate = ownRate;
        Advisor.otherAltitude = otherAltitude;
        Advisor.layer = layer;
        Advisor.upSeparation = upSeparation;
        Advisor.downSeparation = downSeparation;
        Advisor.otherIntent = otherIntent;
        Advisor.otherCapability = otherCapability;
        Advisor.climbInhibited = climbInhibited;
        return advisory();
    }

    private static int advisory() {
        int enabled = highConfidence == 1 && ownRate <= MAX_OWN_RATE
                && verticalSeparation > ALERT_SEPARATION ? 1 : 0;
        int equipped = otherCapability == EQUIPPED ? 1 : 0;
        int intentUnknown = reportsValid == 1 && otherIntent == NO_INTENT ? 1 : 0;

        if (enabled == 1 && (equipped == 1 && intentUnknown == 1 || equipped == 0)) {
            int needClimb = climbIsSafe() == 1 && isBelow() == 1 ? 1 : 0;
            int needDescent = descentIsSafe() == 1 && isAbove() == 1 ? 1 : 0;
            if (needClimb == 1 && needDescent == 1) {
                return UNRESOLVED;
            }
            if (needClimb == 1) {
                return CLIMB;
            }
            if (needDescent == 1) {
                return DESCEND;
            }
        }
        return UNRESOLVED;
    }

    private static int climbIsSafe() {
        if (prefersClimb() == 1) {
            int descentSuffices = downSeparation >= THRESHOLDS[layer] ? 1 : 0;
            return isBelow() == 0 || descentSuffices == 0 ? 1 : 0;
        }
        int climbSuffices = upSeparation >= THRESHOLDS[layer] ? 1 : 0;
        return isAbove() == 1 && verticalSeparation >= MIN_SEPARATION && climbSuffices == 1 ? 1 : 0;
    }

    private static int descentIsSafe() {
        if (prefersClimb() == 1) {
            return isBelow() == 1 && verticalSeparation >= MIN_SEPARATION
                    && downSeparation >= THRESHOLDS[layer] ? 1 : 0;
        }
        return isAbove() == 0 || upSeparation >= THRESHOLDS[layer] ? 1 : 0;
    }

    private static int prefersClimb() {
        int biased = climbInhibited == 1 ? upSeparation + CLIMB_BIAS : upSeparation;
        return biased > downSeparation ? 1 : 0;
    }

    private static int isBelow() {
        return ownAltitude < otherAltitude ? 1 : 0;
    }

    private static int isAbove() {
        return otherAltitude < ownAltitude ? 1 : 0;
    }
}
