fn main() {
    // `include_dir!` doesn't tell cargo which files it read.
    println!("cargo::rerun-if-changed=programs");
}
