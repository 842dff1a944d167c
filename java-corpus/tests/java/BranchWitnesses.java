import charger.Charger;
import dart.Cube;
import power.Square;
import ray.Tracer;
import sine.Sine;
import stat.Statistics;
import tcas.Advisor;
import tsafe.Turns;

/** Takes every reachable branch of the programs that are scored by branches. Needs -ea. */
public final class BranchWitnesses {
    private BranchWitnesses() {}

    public static void main(String[] args) {
        Cube.classify(-2000, 0);
        Cube.classify(10, 2);
        Cube.classify(0, 0);
        Cube.classify(100, 10);
        Cube.classify(1600, 1);
        expect(AssertionError.class, () -> Cube.classify(2000, 20));

        Square.grade(4, -1);
        Square.grade(20, 2000);
        Square.grade(0, 700);
        Square.grade(40, 1600);
        Square.grade(2, 4);
        Square.grade(1, 1);
        Square.grade(3, 9);

        Statistics.skew(1, 450, -1, 9, -1);
        expect(IllegalArgumentException.class, () -> Statistics.skew(0, 450, -1, 9, -1));
        Statistics.skew(10, 1, 10, 40, 1);
        Statistics.skew(2, 3, 0, 1, 3);
        Statistics.skew(3, 450, 450, 4, -1);

        Advisor.advise(0, 10, 2, 1, 1, 1, 0, 20, 2, 10, 1, 1600);
        Advisor.advise(2000, 1600, 1, 2, 450, 10, 1600, 700, 2, 1, 1, 450);
        Advisor.advise(2, 100, 2, 1, 1, 40, 1, 2, 0, 2000, 2000, 1);
        Advisor.advise(1600, 1, 2, 1, 1600, 1, 1, 0, 1, 2, 10, 0);
        Advisor.advise(2, 1, 2, 1, 1, 40, 40, 2, 0, 1, 9, 1);
        Advisor.advise(1600, 1, 2, 1, 20, 2000, 1, 0, 1, 2, 10, 0);
        Advisor.advise(1600, 0, 1, 0, 20, 0, 0, 0, 1, 0, 9, 10);
        Advisor.advise(1600, 1, 10, 20, 20, 2, 1, 0, 1, 2000, 10, 0);
        Advisor.advise(700, 1, 100, 0, 450, 0, 1, 0, 0, 0, 2, 1);
        Advisor.advise(700, 1, 100, 0, 450, 1, 1, 0, 0, 0, 2, 1);
        Advisor.advise(2000, 1, 2, 700, 0, 0, 2, 1, 40, 2, 1, 40);
        Advisor.advise(1600, 1, 1, 9, 1, 1, 0, 40, 1, 0, 1, 0);
        Advisor.advise(700, 1, 700, 1, 1, 0, 0, 450, 450, 2, 9, 0);
        Advisor.advise(700, 1, 1, 1, 1, 0, 0, 450, 450, 2, 9, 1);
        Advisor.advise(700, 1, 1, 1, 1, 2, 0, 450, 450, 2, 9, 1);

        new Turns().leastSeparation(-20.0, 10.0, 4.0, 30.0, -30.0, 20.0, 0.0);
        new Turns().leastSeparation(10000.0, -2.0, -30000.0, 0.0, 10.0, 1.0, 30.0);
        new Turns().leastSeparation(30.0, 1.0, -30000.0, 0.0, 10.0, 40000.0, 30.0);
        new Turns().leastSeparation(-3.0, 0.0, -2.0, -30.0, 2.0, -2.0, -40.0);
        new Turns().leastSeparation(10000.0, -2.0, -30000.0, 0.0, 10.0, 0.0, 30.0);
        new Turns().bankAngle(30.0, 20.0, -40.0, -40.0, 40000.0, -30.0, 0.0, 40000.0);
        new Turns().bankAngle(2.0, -30000.0, 10000.0, 4.0, -10.0, 10.0, 0.0, 40000.0);
        new Turns().bankAngle(10.0, 0.0, 20000.0, -20000.0, 0.0, -4.0, -40.0, -20000.0);
        new Turns().bankAngle(-2.0, 0.0, -2.0, -1.0, 0.0, -4.0, 0.0, -20000.0);
        new Turns().bankAngle(-40.0, 10000.0, -4.0, -20000.0, 0.0, -40.0, 40000.0, -1.0);
        new Turns().bankAngle(-2.0, -1.0, -2.0, -1.0, 0.0, -4.0, 4.0, -20000.0);
        new Turns().bankAngle(20.0, -3.0, 20.0, 30.0, 20.0, 40000.0, -4.0, 40000.0);

        new Sine().sin(0.0);
        new Sine().sin(4.9E-324);
        new Sine().sin(Double.NaN);
        new Sine().sin(Double.POSITIVE_INFINITY);
        new Sine().sin(1.0E-10);
        new Sine().sin(1.0E20);
        new Sine().sin(1.0E12);
        new Sine().sin(-1.0);
        new Sine().sin(3.0);
        new Sine().sin(5.0);
        new Sine().sin(0.5);
        new Sine().sin(1.5707963267948966);
        new Sine().sin(3.141592653589793);
        new Sine().sin(4.71238898038469);
        new Sine().sin(145.29866022852792);

        Tracer.unitLength(2f, 4f, -1f);
        Tracer.unitLength(1f, 0f, 0f);
        Tracer.unitLength(0f, 0f, 0f);
        Tracer.distanceToSphere(1.5f, -1.5f, -1f, 3f, 3.5f, 0f, -0.5f, 4f, 1.5f, 4f);
        Tracer.distanceToSphere(1.5f, 4f, -1f, 3f, 3.5f, 0f, 1.5f, 4f, 1.5f, 4f);
        Tracer.distanceToSphere(4f, 4f, -1f, 3f, 3.5f, 0f, 0.5f, 4f, 1.5f, 4f);
        Tracer.distanceToSphere(3f, -1.5f, -1f, 3f, 3.5f, 0f, 4f, 4f, 1.5f, 4f);
        expect(IllegalArgumentException.class, () -> Tracer.litSphere(-1.5f, 1f, -1f, 3.5f, -1,
                2.5f, 1f, 1f, 4f, 4f, 1.5f));
        expect(IllegalArgumentException.class, () -> Tracer.litSphere(-2f, 3.5f, -1f, -0.5f, 450,
                -1.5f, 3.5f, 3f, 2f, -1.5f, 3f));
        Tracer.litSphere(-0.5f, -1f, 4f, -1f, 2, 0f, 2.5f, -1.5f, 0.5f, 1.5f, 3f);
        Tracer.litSphere(-0.5f, -1f, 1.5f, 3.5f, 2, 0f, 3f, -1.5f, 0f, 1.5f, 3f);
        Tracer.litSphere(-0.5f, 3f, 1.5f, 3.5f, 2, -2f, 3f, -1.5f, 0f, 1.5f, 3f);
        Tracer.litSphere(-2f, 2f, 0f, 3f, 0, 0.5f, 0.5f, 2.5f, -2f, 0.5f, 2.5f);
        Tracer.litSphere(-2f, -1.5f, -1f, 3.5f, 2, 1.5f, 4f, 4f, 1f, 4f, 1f);
        Tracer.litSphere(-2f, -1.5f, 3f, 3.5f, 2, 4f, 0f, 4f, 1f, 4f, 1f);
        Tracer.litSphere(-1f, 3f, -1f, 3.5f, 1, 1f, 0.5f, -2f, 1f, 0f, 0.5f);
        Tracer.litSphere(-0.5f, 0.5f, 0.5f, -2f, 2, 0f, -1.5f, 1f, -1.5f, 2f, -0.5f);
        Tracer.twoSpheres(0f, 0f, 3f, -1.5f, 1.5f, 2f, 3.5f, -0.5f, 0.5f, 0.5f, -1f, 2f, 2f, 3f);
        expect(IllegalArgumentException.class, () -> Tracer.pixel(3.5f, 4f, -1.5f, 0f, 1.5f, 3.5f,
                -0.5f, -1f, 2.5f, 2f, -1.5f, 3.5f, 0.5f, 3.5f, 0f, 3f, -0.5f, -1f, 4f, -1.5f, 700,
                -1.5f, 0f, -0.5f, -0.5f, 4f, 2.5f, 1f));
        Tracer.pixel(-0.5f, 1.5f, 0f, 0.5f, -0.5f, -1.5f, 1.5f, 4f, 2f, 3.5f, 3f, 2f, 1.5f, 1.5f,
                1.5f, 2.5f, 3.5f, 0f, 2.5f, 2.5f, 1, 4f, 1f, -2f, -1.5f, 0f, 3f, -2f);
        Tracer.pixel(-0.5f, 1.5f, -1f, 0.5f, -0.5f, -1.5f, 1.5f, 4f, -1f, 3.5f, 3f, 2.5f, 1.5f,
                0.5f, 1.5f, 2.5f, 3.5f, 0f, 2.5f, 2.5f, 1, 4f, 1f, -2f, -1.5f, 0f, 3f, -2f);
        Tracer.pixel(-0.5f, 1.5f, 0f, 0.5f, 4f, -1.5f, 1.5f, 4f, 2f, 3.5f, 3f, 1f, 1.5f, 1.5f, 1.5f,
                2.5f, 3.5f, 0f, 2.5f, 2.5f, 1, 4f, 1f, -2f, -1.5f, 0f, 3f, -2f);
        Tracer.pixel(-0.5f, 0f, 1.5f, -0.5f, 1.5f, -0.5f, -2f, 1f, 1.5f, 2.5f, 3.5f, 3.5f, -2f,
                -0.5f, 4f, -1.5f, 0f, 4f, -2f, -1.5f, 0, 3f, 1f, -0.5f, 3.5f, 1.5f, 4f, 1.5f);
        Tracer.pixel(-0.5f, 1.5f, 0.5f, 0.5f, 4f, -1.5f, 1.5f, 4f, 2f, 3.5f, 3f, 1f, 1.5f, 1.5f,
                1.5f, 2.5f, 3.5f, 0f, 2.5f, 2.5f, 1, 4f, 1f, -2f, -1.5f, 0f, 3f, -2f);

        chargeAndTopUp();
        chargeFaultyCells();
    }

    private static void chargeAndTopUp() {
        Charger charger = new Charger();
        charger.acknowledge();
        hold(charger, 1, 0.0, 0.0, 20, Charger.Mode.IDLE);
        hold(charger, 3, 2.5, 0.0, 20, Charger.Mode.PRECHARGE);
        hold(charger, 4, 3.2, 0.2, 5, Charger.Mode.BULK);
        hold(charger, 1, 3.8, 2.0, 20, Charger.Mode.BULK);
        hold(charger, 5, 4.2, 2.0, 20, Charger.Mode.ABSORB);
        hold(charger, 1, 4.2, 1.0, 20, Charger.Mode.ABSORB);
        hold(charger, 8, 4.2, 0.05, 20, Charger.Mode.SETTLE);
        hold(charger, 11, 4.15, 0.0, 20, Charger.Mode.FULL);
        hold(charger, 5, 4.0, 0.0, 20, Charger.Mode.TOP_UP);
        hold(charger, 1, 4.2, 1.0, 20, Charger.Mode.TOP_UP);
        hold(charger, 5, 4.2, 0.05, 20, Charger.Mode.FULL);
        hold(charger, 1, 0.0, 0.0, 20, Charger.Mode.IDLE);
    }

    private static void chargeFaultyCells() {
        hold(new Charger(), 1, 4.5, 0.0, 20, Charger.Mode.FAULT);
        hold(new Charger(), 1, 3.5, 4.0, 20, Charger.Mode.FAULT);
        hold(new Charger(), 24, 2.5, 0.2, 20, Charger.Mode.FAULT);

        Charger worn = new Charger();
        hold(worn, 16, 4.2, 0.05, 20, Charger.Mode.SETTLE);
        hold(worn, 10, 3.7, 0.0, 20, Charger.Mode.FAULT);

        Charger hot = new Charger();
        for (int overheat = 0; overheat < 2; overheat++) {
            hold(hot, 5, 3.5, 2.0, 50, Charger.Mode.COOLING);
            hold(hot, 6, 3.5, 0.0, 30, Charger.Mode.IDLE);
        }
        hold(hot, 4, 3.5, 2.0, 50, Charger.Mode.FAULT);
        hot.acknowledge();
    }

    private static void hold(Charger charger, int minutes, double volts, double amps, int celsius, Charger.Mode end) {
        for (int minute = 0; minute < minutes; minute++) {
            charger.step(volts, amps, celsius);
        }
        if (charger.mode() != end) {
            throw new IllegalStateException(charger.mode() + " is not " + end);
        }
    }

    private static void expect(Class<? extends Throwable> expected, Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | AssertionError thrown) {
            if (expected.isInstance(thrown)) {
                return;
            }
            throw thrown;
        }
        throw new IllegalStateException("no " + expected.getName() + " was thrown");
    }
}
