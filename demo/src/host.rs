//! As much of a waPC host as the policy needs.

use anyhow::{Result, ensure};
use wasmi::{Caller, Engine, Error, Extern, Linker, Module, Store};

use crate::cluster::Cluster;

const WASI: &str = "wasi_snapshot_preview1";
const WASI_SUCCESS: i32 = 0;

/// One call's way in and out.
struct Call {
    function: &'static str,
    payload: Vec<u8>,
    reply: Vec<u8>,
    cluster: Cluster,
    /// To the last lookup, or its error.
    answer: String,
}

pub struct Host {
    module: Module,
    linker: Linker<Call>,
}

impl Host {
    pub fn new(wasm: &[u8]) -> Result<Self> {
        let module = Module::new(&Engine::default(), wasm)?;
        let mut linker = Linker::new(module.engine());
        for import in module.imports() {
            if let Some(signature) = import.ty().func() {
                let missing = format!("the demo's host has no {}", import.name());
                let refuse =
                    move |_: Caller<'_, Call>, _: &[_], _: &mut [_]| Err(Error::new(&missing));
                linker.func_new(import.module(), import.name(), signature.clone(), refuse)?;
            }
        }
        linker
            .allow_shadowing(true)
            .func_wrap("wapc", "__guest_request", give_request)?
            .func_wrap("wapc", "__guest_response", take_reply)?
            .func_wrap("wapc", "__guest_error", take_reply)?
            .func_wrap("wapc", "__host_call", look_up)?
            .func_wrap("wapc", "__host_response_len", answer_length)?
            .func_wrap("wapc", "__host_error_len", answer_length)?
            .func_wrap("wapc", "__host_response", give_answer)?
            .func_wrap("wapc", "__host_error", give_answer)?
            // It only seeds hash maps, which any bytes will do for here.
            .func_wrap(WASI, "random_get", |_at: u32, _length: u32| WASI_SUCCESS)?;
        Ok(Self { module, linker })
    }

    /// Calls a function in a fresh instance, as policy-server does.
    pub fn call(
        &self,
        function: &'static str,
        payload: Vec<u8>,
        cluster: Cluster,
    ) -> Result<Vec<u8>> {
        let lengths = (u32::try_from(function.len())?, u32::try_from(payload.len())?);
        let call = Call { function, payload, reply: Vec::new(), cluster, answer: String::new() };
        let mut store = Store::new(self.module.engine(), call);
        let instance = self.linker.instantiate_and_start(&mut store, &self.module)?;
        instance.get_typed_func::<(), ()>(&store, "wapc_init")?.call(&mut store, ())?;
        let guest_call = instance.get_typed_func::<(u32, u32), i32>(&store, "__guest_call")?;
        let succeeded = guest_call.call(&mut store, lengths)? == 1;
        let reply = store.into_data().reply;
        ensure!(succeeded, "{function} failed: {}", String::from_utf8_lossy(&reply));
        Ok(reply)
    }
}

fn give_request(
    mut guest: Caller<'_, Call>,
    function_at: u32,
    payload_at: u32,
) -> Result<(), Error> {
    let (memory, call) = memory_and_call(&mut guest)?;
    span(memory, function_at, call.function.len())?.copy_from_slice(call.function.as_bytes());
    span(memory, payload_at, call.payload.len())?.copy_from_slice(&call.payload);
    Ok(())
}

fn take_reply(mut guest: Caller<'_, Call>, at: u32, length: u32) -> Result<(), Error> {
    let (memory, call) = memory_and_call(&mut guest)?;
    call.reply = span(memory, at, length as usize)?.to_vec();
    Ok(())
}

#[allow(
    clippy::too_many_arguments,
    reason = "waPC passes four texts, each as a place and a length"
)]
fn look_up(
    mut guest: Caller<'_, Call>,
    _binding_at: u32,
    _binding_length: u32,
    _namespace_at: u32,
    _namespace_length: u32,
    _operation_at: u32,
    _operation_length: u32,
    at: u32,
    length: u32,
) -> Result<u32, Error> {
    let (memory, call) = memory_and_call(&mut guest)?;
    let request = serde_json::from_slice(span(memory, at, length as usize)?);
    let answer = call.cluster.answer(&request.map_err(|error| Error::new(error.to_string()))?);
    let succeeded = answer.is_ok();
    call.answer = answer.unwrap_or_else(|error| error);
    Ok(succeeded.into())
}

fn answer_length(guest: Caller<'_, Call>) -> u32 {
    guest.data().answer.len() as u32
}

fn give_answer(mut guest: Caller<'_, Call>, at: u32) -> Result<(), Error> {
    let (memory, call) = memory_and_call(&mut guest)?;
    span(memory, at, call.answer.len())?.copy_from_slice(call.answer.as_bytes());
    Ok(())
}

fn memory_and_call<'a>(
    guest: &'a mut Caller<'_, Call>,
) -> Result<(&'a mut [u8], &'a mut Call), Error> {
    let memory = guest.get_export("memory").and_then(Extern::into_memory);
    Ok(memory.ok_or_else(|| Error::new("the module has no memory"))?.data_and_store_mut(guest))
}

fn span(memory: &mut [u8], at: u32, length: usize) -> Result<&mut [u8], Error> {
    let span = memory.get_mut(at as usize..).and_then(|rest| rest.get_mut(..length));
    span.ok_or_else(|| Error::new("the module points outside its memory"))
}
