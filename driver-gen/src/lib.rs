//! Plans the inputs of a Java method, and writes them as JUnit tests.
