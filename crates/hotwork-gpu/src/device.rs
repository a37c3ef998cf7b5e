//! Opening a graphics adapter, with no window.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

const INSTALL_A_DRIVER: &str = if cfg!(target_os = "linux") {
    "install your card's Vulkan driver, or Mesa's software one (Debian and Ubuntu: `apt install mesa-vulkan-drivers`)"
} else {
    "install or update the graphics driver"
};

/// Why the graphics device could not do its work.
#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    /// The machine has no driver that wgpu can use.
    #[error("no graphics adapter was found; {INSTALL_A_DRIVER}")]
    NoAdapter,
    /// The environment names an adapter that is not there.
    #[error(
        "WGPU_ADAPTER_NAME is `{wanted}`, but the adapters are {found}; name one of them, or unset it"
    )]
    NoSuchAdapter {
        /// The name asked for.
        wanted: String,
        /// The names that exist.
        found: String,
    },
    /// A resource is larger than the adapter allows.
    #[error("{what} would take {} MiB, and this graphics adapter allows {} MiB; make it smaller", needed >> 20, allowed >> 20)]
    TooLarge {
        /// What was to be stored.
        what: &'static str,
        /// Its size in bytes.
        needed: u64,
        /// The limit in bytes.
        allowed: u64,
    },
    /// The driver refused, ran out of memory or was lost.
    #[error("the graphics device failed: {0}; try a smaller picture, or update the driver")]
    Failed(String),
}

/// An open graphics device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// Makes resources.
    pub device: wgpu::Device,
    /// Runs work.
    pub queue: wgpu::Queue,
    info: Arc<wgpu::AdapterInfo>,
    first_error: Arc<Mutex<Option<String>>>,
    lost: Arc<AtomicBool>,
    /// The buffers of the last few read-backs, since mapping a new one is slow.
    pub(crate) spares: Arc<Mutex<Vec<wgpu::Buffer>>>,
}

impl Gpu {
    /// Opens the fastest adapter, or the one that `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` choose.
    ///
    /// A process opens one device and keeps it until it is lost, because NVIDIA's Vulkan driver can hang when threads
    /// open and close devices at the same time.
    pub fn open() -> Result<Self, GpuError> {
        static OPEN: Mutex<Option<Gpu>> = Mutex::new(None);
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        match &*open {
            Some(gpu) if !gpu.is_lost() => Ok(gpu.clone()),
            _ => Ok(open.insert(pollster::block_on(Self::open_async())?).clone()),
        }
    }

    /// Opens a device of its own and does not wait for it, as a browser needs.
    pub async fn open_async() -> Result<Self, GpuError> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = choose(instance.enumerate_adapters(wgpu::Backends::all()).await)?;
        let offered = adapter.limits();
        let required_limits = wgpu::Limits {
            max_buffer_size: offered.max_buffer_size,
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
            ..wgpu::Limits::default()
        };
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let descriptor =
            wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(GpuError::failed)?;

        // wgpu's own handler panics. Keep the first error, since the rest follow from it.
        let first_error = Arc::new(Mutex::new(None));
        let slot = Arc::clone(&first_error);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            slot.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error.to_string());
        }));
        let lost = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        let info = Arc::new(adapter.get_info());
        Ok(Self { device, queue, info, first_error, lost, spares: Arc::default() })
    }

    /// Another program's device, whose errors stay that program's to handle.
    pub fn borrow(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let info = Arc::new(device.adapter_info());
        let (first_error, lost, spares) = Default::default();
        Self { device: device.clone(), queue: queue.clone(), info, first_error, lost, spares }
    }

    /// Keeps an error for the next check.
    pub(crate) fn keep(&self, error: &GpuError) {
        let cause = if let GpuError::Failed(cause) = error { cause } else { &error.to_string() };
        self.first_error
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get_or_insert(cause.clone());
    }

    /// The adapter's name, such as `NVIDIA H100 80GB HBM3`.
    pub fn adapter_name(&self) -> &str {
        &self.info.name
    }

    /// Whether the adapter runs on the CPU, and so is hundreds of times slower than a card.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Whether it is one of NVIDIA's Hopper cards, of whose multiprocessors only four can rasterise.
    pub fn rasterises_slowly(&self) -> bool {
        let mut words = self.info.name.split([' ', '-']);
        words.any(|word| ["H20", "H100", "H200", "H800", "GH200"].contains(&word))
    }

    /// Whether the driver has given the device up. [`Gpu::open`] then opens another.
    pub fn is_lost(&self) -> bool {
        // A loss is only told when the device is polled.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            self.device.poll(wgpu::PollType::Poll)
        }));
        self.lost.load(Ordering::Relaxed)
    }

    /// Returns the first error since the last check.
    pub fn check(&self) -> Result<(), GpuError> {
        let error = self.first_error.lock().unwrap_or_else(PoisonError::into_inner).take();
        error.map_or(Ok(()), |error| Err(GpuError::Failed(error)))
    }

    /// Records commands and submits them.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Waits for all submitted work.
    pub fn wait(&self) -> Result<(), GpuError> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        waited.map(drop).map_err(GpuError::failed)
    }
}

impl GpuError {
    pub(crate) fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}

fn choose(mut adapters: Vec<wgpu::Adapter>) -> Result<wgpu::Adapter, GpuError> {
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    match names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None if names.is_empty() => Err(GpuError::NoAdapter),
        None => Err(GpuError::NoSuchAdapter { wanted, found: names.join(", ") }),
    }
}
