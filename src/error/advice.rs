//! What to do about a missing driver.

/// `os` is a value of [`std::env::consts::OS`].
pub(super) fn for_missing_driver(os: &str) -> &'static str {
    match os {
        "linux" => {
            "Install the driver of your GPU, or PoCL to compute on the CPU (on Debian and Ubuntu: \
             `apt install pocl-opencl-icd`)"
        }
        "windows" => {
            "Install the driver of your GPU from its maker, or Intel's CPU Runtime for OpenCL to \
             compute on the CPU"
        }
        "macos" => "OpenCL is part of macOS, but a virtual machine may have no device for it",
        "android" => {
            "OpenCL comes with a device's firmware, and some have none. An app for Android 12 or \
             later must name the library in its manifest, as in `<uses-native-library \
             android:name=\"libOpenCL.so\" android:required=\"false\"/>`"
        }
        _ => "Install an OpenCL loader and the driver of your GPU, or PoCL to compute on the CPU",
    }
}

#[cfg(test)]
mod tests {
    use super::for_missing_driver;
    use crate::Error;

    #[test]
    fn each_system_gets_its_own_advice() {
        let message = Error::NoDriver("none".into()).to_string();
        assert!(message.ends_with(for_missing_driver(std::env::consts::OS)), "{message}");
        let with_apt = ["linux", "windows", "macos", "android", "freebsd"]
            .map(|os| for_missing_driver(os).contains("apt install"));
        assert_eq!(with_apt, [true, false, false, false, false]);
    }
}
