//! Coverage against JaCoCo.
