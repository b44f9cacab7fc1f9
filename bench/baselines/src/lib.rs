//! What the baseline policies share. Each is an example, so that it builds as a module.

/// Defines a policy that does `$read` with the payload, and then allows the request.
#[macro_export]
macro_rules! allow_after {
    (|$payload:ident| $read:expr) => {
        /// Called by the host once for each instance.
        #[allow(unsafe_code, reason = "waPC finds this function by its name")]
        #[unsafe(no_mangle)]
        pub extern "C" fn wapc_init() {
            use kubewarden_policy_sdk::wapc_guest::register_function;
            register_function("validate", |$payload| {
                std::hint::black_box($read);
                kubewarden_policy_sdk::accept_request()
            });
            register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
            register_function("protocol_version", kubewarden_policy_sdk::protocol_version_guest);
        }
    };
}
