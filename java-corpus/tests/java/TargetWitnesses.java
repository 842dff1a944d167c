import blind.Blind;
import coral.Conditions;
import hash.Collisions;
import java.lang.reflect.Method;
import opti.Zeros;

/** Calls each benchmark with a known solution, and prints the methods that reach their target. */
public final class TargetWitnesses {
    private TargetWitnesses() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        reach(Conditions.class, "sineFarAboveCosine", 2.3);
        reach(Conditions.class, "steepTangent", 73.826428);
        reach(Conditions.class, "thinRing", 3.001, 4.0);
        reach(Conditions.class, "powerBeatsItsMirror", 101.0, 1.0001);
        reach(Conditions.class, "quotientOfWaves", 8.976, -4.72);
        reach(Conditions.class, "dampedWave", 20.0);
        reach(Conditions.class, "cubicDip", 3.0);
        reach(Conditions.class, "bearingAndRange", -212.0, 460.0);
        reach(Conditions.class, "nestedWaves", 1.5, 2.0, -2.0);
        reach(Conditions.class, "logarithmsInOrder", 80.0, 6.8, 7.0, 0.6);
        reach(Conditions.class, "tenMixedTerms", -4.6, 296.0, 184.0, 1.0, 3.0, 10.0, 6.0, -2.0);
        reach(Conditions.class, "highDegree", 10.0, 7.3, -14.0);
        reach(Conditions.class, "arcsineOfSum", 100.54, -99.036, -0.505);
        reach(Conditions.class, "rootOfSine", 97.38937);
        reach(Conditions.class, "arccosineOfProduct", 1003.0, 9.96E-4);
        reach(Conditions.class, "logOfArcsine", 6.4409, 6.4406);
        reach(Conditions.class, "rootsOfDifferences", 4.0, 4.0, 4.0, 4.0);
        reach(Conditions.class, "inverseFunctionsNested", 0.2, 0.9);
        reach(Conditions.class, "rootOfLogOfCosine", -69.1);
        reach(Conditions.class, "fractionalPowerOfWaves", 1.6, 6.2, -0.9999);
        reach(Conditions.class, "arcsineOfQuotient", -357.0, -675.78, 1484.6, 451.8);
        reach(Conditions.class, "onALine", 5.139481726316911, 4.86051827368309);
        reach(Conditions.class, "onAPlane", 18.47040492789365, -1.80034292421336,
                -35.34183862842738);
        reach(Conditions.class, "onTwoPlanes", -84.50199000409688, 64.07999643172496,
                21.421993572371917, -74.29099321791092);
        reach(Conditions.class, "equalLegs", 4.097336091312242, 4.097336091312242, 3.3);
        reach(Conditions.class, "anglesOfATriangle", 56.89145284775444, 56.17252950623014,
                66.93601764601543);
        reach(Conditions.class, "evenlySpaced", 7.403087057183216, -1.573507056416747,
                -10.55010117001671, -19.52669528361667);
        reach(Conditions.class, "weightedMean", 3.50683455884483E16, -13684.0,
                8.767086397101812E15);
        reach(Conditions.class, "sevenSines", 1.2, 1.1, 1.0, 0.9, 0.8, 0.7, 0.6);
        reach(Conditions.class, "nineCosines", 0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8);
        reach(Conditions.class, "twelveSines", 1.2, 1.1, 1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3,
                0.2, 0.1);
        reach(Conditions.class, "sixteenSines", 1.2, 1.1, 1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3,
                0.2, 0.1, 0.0, -0.1, -0.2, -0.3);
        reach(Conditions.class, "twentySines", 1.2, 1.1, 1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3,
                0.2, 0.1, 0.0, -0.1, -0.2, -0.3, -0.4, -0.5, -0.6, -0.7);
        reach(Conditions.class, "twentyFourSines", 1.2, 1.1, 1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3,
                0.2, 0.1, 0.0, -0.1, -0.2, -0.3, -0.4, -0.5, -0.6, -0.7, -0.8, -0.9, -1.0, -1.1);
        reach(Conditions.class, "wholeTurns", 31, 3.699);
        reach(Conditions.class, "wholeExponent", 24, -1.3335769);
        reach(Conditions.class, "fractionNearATangent", 24, 11, 1.141);
        reach(Conditions.class, "productOfCounts", 17, 23, 560.0);
        reach(Conditions.class, "remainderAndRoot", -2, 1004, 0.4, 30.0);
        reach(Conditions.class, "sineMeetsCosine", 0.7599259436946025, 0.8108703831002941);
        reach(Conditions.class, "squareMeetsCube", 1.8837317354636207, 1.5252675694539124);
        reach(Conditions.class, "exponentialMeetsProduct", 3.027251190940417, -0.992353825673774,
                -20.799454223868484);
        reach(Conditions.class, "logMeetsRoot", 4.113382140371336, 2.000090603845627);
        reach(Conditions.class, "tangentMeetsQuotient", 14.93928147192707, 3.0110858458051744,
                -3.1134758057433167);
        reach(Conditions.class, "mirroredPowers", 4.0, 2.0);
        reach(Conditions.class, "arcsineMeetsArccosine", 0.5390923340701691, 0.8422466713183123);
        reach(Conditions.class, "bearingMeetsArctangent", 2.072845247589753, 2.553834139967891,
                1.1099742507033863);
        reach(Conditions.class, "sumOfSquares", 1.070539398620591, 1.096678999494709,
                1.5325662895717276);
        reach(Conditions.class, "lensFormula", 34.34392891477465, 34.3336658654383,
                17.169398311630587);
        reach(Conditions.class, "waveMeetsDecay", -1.600871010234857, 3.823000326351324,
                0.5031604041964705);
        reach(Conditions.class, "ellipticCurve", 2.5020678485814987, -3.9572299077214845);
        reach(Conditions.class, "lawOfCosines", 1.0009006379978043, 3.353204750305842,
                3.4048889595872875, 1.4734328486762622);
        reach(Conditions.class, "lawOfSines", 16.250192611162383, 1.0100000001226777,
                2.9800000002292992, 0.01000000000914265);
        reach(Conditions.class, "rootOfSineMeetsLog", 597.1886481744094, 1.700949415480229);
        reach(Conditions.class, "arcsineOfSumMeetsProduct", 1.5667297613496238, 5.001868639985352,
                -4.0018717646351485, 1.0009999841186668);
        reach(Conditions.class, "compoundInterest", 27, 0.010099999997057484, 26.86456119123111);
        reach(Conditions.class, "sixTermBalance", -6.663697872202282E-22, 58.87998558336335,
                2.000999999807, 64.79460354593, 161.414700746, 157.61157834909437);
        reach(Conditions.class, "twoWavePairs", 0.2921137539807373, 7.561867879993746,
                98.53506433054088);
        reach(Conditions.class, "circleAndHyperbola", 1.0000160710499975, 1.0000039194937274,
                1.000004115982854, 1.4142192443130828);
        reach(Conditions.class, "polarCoordinates", 3.0591112778507754, 0.3330191313475208,
                1.7003066786546808, 1.0000055549724733);
        reach(Conditions.class, "growthAndDecay", 0.543673640871901, 1.036302932527566,
                1.6789212368821842, 0.953056075024738);
        reach(Conditions.class, "sharedProduct", 1.0000124299251256, 471.59656454479847,
                471.59800614222866, 1.0000093730518345, 0.0021204779628302885);
        reach(Conditions.class, "threeLinks", 0.09072558777500683, 0.30100029335972084,
                0.9121021738951943, 1.5902590356410173, 1.5654999900598954);
        reach(Conditions.class, "threeSurfaces", 7.390224584927694, 1.5899879011536,
                1.4423177935024598, 1.7663472397976527, 13.643940147601509, 4.909168567046797);

        reach(Blind.class, "absorbs", 3, 1);

        reach(Collisions.class, "sixFree", 0, 0L, 31, 0, 1L, 0);
        reach(Collisions.class, "fiveFree", 0L, 31, 4711, 1L, 0);
        reach(Collisions.class, "fourFree", 0L, 82164539, 0L, 0);
        reach(Collisions.class, "threeFree", 1801117376L, 4711, 0L);
        reach(Collisions.class, "stampsFree", 1803767845L, 0L);

        reach(Zeros.class, "beale", 3.0, 0.5);
        reach(Zeros.class, "freudensteinRoth", 5.0, 4.0);
        reach(Zeros.class, "helicalValley", 1.0, 0.0, 0.0);
        reach(Zeros.class, "powellBadlyScaled", 1.0981593296998875E-5, 9.106146739865943);
        reach(Zeros.class, "rosenbrock", 1.0, 1.0);
        reach(Zeros.class, "wood", 1.0, 1.0, 1.0, 1.0);
    }

    private static void reach(Class<?> owner, String name, Object... inputs)
            throws ReflectiveOperationException {
        for (Method method : owner.getMethods()) {
            if (method.getName().equals(name) && (Boolean) method.invoke(null, inputs)) {
                System.out.println(owner.getPackage().getName() + " " + name);
            }
        }
    }
}
