package cute;

import polywalk.Inputs;

/** Stands in for the interface of jCUTE. */
public interface Input {
    default boolean Boolean() {
        return Inputs.nextBoolean("");
    }

    default byte Byte() {
        return Inputs.nextByte("");
    }

    default short Short() {
        return Inputs.nextShort("");
    }

    default char Character() {
        return Inputs.nextChar("");
    }

    default int Integer() {
        return Inputs.nextInt("");
    }

    default long Long() {
        return Inputs.nextLong("");
    }

    default float Float() {
        return Inputs.nextFloat("");
    }

    default double Double() {
        return Inputs.nextDouble("");
    }
}
