//! Drives wasmtime directly, because wasmtime-provider does not expose fuel.

use std::path::Path;
use std::time::Instant;

use statusguard_e2e::HostCalls;
use wasmtime_provider::wasmtime::{
    Caller, Config, Engine, InstancePre, Linker, Memory, Module, Store,
};
use wasmtime_provider::wasmtime_wasi::WasiCtxBuilder;
use wasmtime_provider::wasmtime_wasi::p1::{WasiP1Ctx, add_to_linker_sync};

const OPERATION: &[u8] = b"validate";

struct Call {
    wasi: WasiP1Ctx,
    payload: Vec<u8>,
    response: Vec<u8>,
    /// With none, a host call fails the benchmark.
    host: Option<HostCalls>,
    /// The answer to the last host call, or its error.
    answer: Vec<u8>,
}

/// One request in a fresh instance, start-up included.
pub struct Cost {
    pub fuel: f64,
    pub memory_bytes: usize,
    pub micros: f64,
    pub response: Vec<u8>,
}

/// A module, compiled once with fuel and once without: counting fuel takes time.
pub struct Meter {
    fuelled: InstancePre<Call>,
    timed: InstancePre<Call>,
}

impl Meter {
    pub fn new(module: &Path) -> Self {
        Self {
            fuelled: link(module, Config::new().consume_fuel(true)),
            timed: link(module, &Config::new()),
        }
    }

    pub fn cost(&self, payload: &[u8]) -> Cost {
        call(&self.fuelled, payload, None)
    }

    pub fn cost_with(&self, payload: &[u8], host: HostCalls) -> Cost {
        call(&self.fuelled, payload, Some(host))
    }

    pub fn micros(&self, payload: &[u8]) -> f64 {
        call(&self.timed, payload, None).micros
    }
}

fn memory(caller: &mut Caller<'_, Call>) -> Memory {
    caller.get_export("memory").unwrap().into_memory().unwrap()
}

fn link(module: &Path, config: &Config) -> InstancePre<Call> {
    let engine = Engine::new(config).unwrap();
    let module = Module::from_file(&engine, module).unwrap();
    let mut linker = Linker::new(&engine);
    add_to_linker_sync(&mut linker, |call: &mut Call| &mut call.wasi).unwrap();
    let request = |mut caller: Caller<'_, Call>, operation_at: u32, payload_at: u32| {
        let (memory, call) = memory(&mut caller).data_and_store_mut(&mut caller);
        memory[operation_at as usize..][..OPERATION.len()].copy_from_slice(OPERATION);
        memory[payload_at as usize..][..call.payload.len()].copy_from_slice(&call.payload);
    };
    linker.func_wrap("wapc", "__guest_request", request).unwrap();
    let response = |mut caller: Caller<'_, Call>, at: u32, length: u32| {
        let (memory, call) = memory(&mut caller).data_and_store_mut(&mut caller);
        call.response = memory[at as usize..][..length as usize].to_vec();
    };
    linker.func_wrap("wapc", "__guest_response", response).unwrap();
    link_host_calls(&mut linker);
    linker.define_unknown_imports_as_traps(&module).unwrap();
    linker.instantiate_pre(&module).unwrap()
}

fn link_host_calls(linker: &mut Linker<Call>) {
    let host_call = |mut caller: Caller<'_, Call>,
                     _: u32,
                     _: u32,
                     _: u32,
                     _: u32,
                     _: u32,
                     _: u32,
                     at: u32,
                     length: u32| {
        let (memory, call) = memory(&mut caller).data_and_store_mut(&mut caller);
        let host = call.host.as_ref().expect("this write must make no host call");
        let outcome = host.answer(&memory[at as usize..][..length as usize]);
        let succeeded = u32::from(outcome.is_ok());
        call.answer = outcome.unwrap_or_else(String::into_bytes);
        succeeded
    };
    linker.func_wrap("wapc", "__host_call", host_call).unwrap();
    for name in ["__host_response", "__host_error"] {
        let length = |caller: Caller<'_, Call>| caller.data().answer.len() as u32;
        linker.func_wrap("wapc", &format!("{name}_len"), length).unwrap();
        let copy = |mut caller: Caller<'_, Call>, at: u32| {
            let (memory, call) = memory(&mut caller).data_and_store_mut(&mut caller);
            memory[at as usize..][..call.answer.len()].copy_from_slice(&call.answer);
        };
        linker.func_wrap("wapc", name, copy).unwrap();
    }
}

fn call(module: &InstancePre<Call>, payload: &[u8], host: Option<HostCalls>) -> Cost {
    // Fixed bytes for the hash seeds, so that fuel repeats exactly.
    let random = wasmtime_provider::wasmtime_wasi::random::Deterministic::new(vec![7; 16]);
    let call = Call {
        wasi: WasiCtxBuilder::new().secure_random(random).build_p1(),
        payload: payload.to_vec(),
        response: Vec::new(),
        host,
        answer: Vec::new(),
    };
    let start = Instant::now();
    let mut store = Store::new(module.module().engine(), call);
    let _ = store.set_fuel(u64::MAX);
    let instance = module.instantiate(&mut store).unwrap();
    instance
        .get_typed_func::<(), ()>(&mut store, "wapc_init")
        .unwrap()
        .call(&mut store, ())
        .unwrap();
    let guest_call =
        instance.get_typed_func::<(u32, u32), u32>(&mut store, "__guest_call").unwrap();
    assert_eq!(
        guest_call.call(&mut store, (OPERATION.len() as u32, payload.len() as u32)).unwrap(),
        1
    );
    let fuel = store.get_fuel().map_or(0, |left| u64::MAX - left) as f64;
    let memory_bytes = instance.get_memory(&mut store, "memory").unwrap().data_size(&store);
    let response = store.into_data().response;
    Cost { fuel, memory_bytes, response, micros: start.elapsed().as_secs_f64() * 1e6 }
}
