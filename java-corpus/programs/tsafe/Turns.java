package tsafe;

/** Geometry of turning aircraft, in metres, seconds and degrees. */
public final class Turns {
    private static final double GRAVITY = 9.80665;
    private static final double REQUIRED_SEPARATION = 9260.0;
    private static final double MAX_BANK = 35.0;
    private static final int STEPS = 4;

    private final StringBuilder notes = new StringBuilder();

    /**
     * The least distance to an intruder who flies straight, while we turn from a heading of north.
     * The intruder's position is relative to ours.
     */
    public double leastSeparation(double east, double north, double intruderSpeed,
            double intruderHeading, double speed, double bank, double turn) {
        if (speed <= 0.0 || bank == 0.0) {
            notes.append("no turn;");
            return Math.sqrt(Math.pow(east, 2.0) + Math.pow(north, 2.0));
        }
        double radius = Math.pow(speed, 2.0) / (GRAVITY * Math.tan(Math.toRadians(bank)));
        double heading = Math.toRadians(intruderHeading);
        double least = Double.POSITIVE_INFINITY;
        int closestStep = 0;
        for (int step = 0; step <= STEPS; step++) {
            double angle = Math.toRadians(turn) * step / STEPS;
            double flown = intruderSpeed * Math.abs(angle * radius) / speed;
            double dx = east + flown * Math.sin(heading) - radius * (1.0 - Math.cos(angle));
            double dy = north + flown * Math.cos(heading) - Math.abs(radius) * Math.sin(angle);
            double distance = Math.sqrt(Math.pow(dx, 2.0) + Math.pow(dy, 2.0));
            if (distance < least) {
                least = distance;
                closestStep = step;
            }
        }
        if (least < REQUIRED_SEPARATION && closestStep > 0) {
            notes.append("conflict at step ").append(closestStep).append(';');
        }
        return least;
    }

    /** The bank angle that carries an aircraft through three track points, {@code interval} apart. */
    public double bankAngle(double x0, double y0, double x1, double y1, double x2, double y2,
            double speed, double interval) {
        if (x1 - x0 == 0.0 && y1 - y0 == 0.0) {
            notes.append("standing;");
            return 0.0;
        }
        double change = Math.atan2(x2 - x1, y2 - y1) - Math.atan2(x1 - x0, y1 - y0);
        if (change > Math.PI) {
            notes.append("wrapped left;");
            change -= 2.0 * Math.PI;
        } else if (change < -Math.PI) {
            notes.append("wrapped right;");
            change += 2.0 * Math.PI;
        }
        if (change == 0.0) {
            notes.append("straight;");
            return 0.0;
        }
        double bank = Math.toDegrees(Math.atan2(speed * change / interval, GRAVITY));
        if (Math.abs(bank) > MAX_BANK) {
            notes.append("too steep;");
        }
        return bank;
    }

    /** What the calculations so far have noticed. */
    public String notes() {
        return notes.toString();
    }
}
