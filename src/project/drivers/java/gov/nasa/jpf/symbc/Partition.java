package gov.nasa.jpf.symbc;

/** Stands in for the annotation of Symbolic PathFinder. */
public @interface Partition {
    String[] value();
}
