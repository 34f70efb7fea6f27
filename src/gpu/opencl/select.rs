//! Which OpenCL device a [`Choice`] means.

use crate::gpu::{Choice, DeviceError, Properties, Result};

/// Whether a processor may stand in for a GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accept {
    AnyDevice,
    OnlyGpus,
}

/// A device that a platform offers.
pub struct Candidate<Id> {
    pub id: Id,
    pub vendor: String,
    pub properties: Properties,
}

/// Picks one of the candidates, which are in the order of platforms and of their devices.
pub fn select<'a, Id>(
    candidates: &'a [Candidate<Id>],
    choice: &Choice,
    accept: Accept,
) -> Result<&'a Candidate<Id>> {
    let platforms = candidates
        .chunk_by(|a, b| a.properties.platform == b.properties.platform)
        .filter(|devices| {
            choice.platform.is_none() || devices[0].properties.platform == choice.platform
        });
    let gpus = |devices: &'a [Candidate<Id>]| devices.iter().filter(|it| it.properties.is_gpu);

    let found = if let Some(vendor) = &choice.vendor {
        platforms
            .filter_map(|devices| gpus(devices).nth(choice.device.unwrap_or(0)))
            .find(|gpu| boinc_gpu_type(&gpu.vendor) == vendor)
    } else {
        // The first platform with a GPU, else the first of all.
        let devices = platforms.min_by_key(|devices| gpus(devices).next().is_none());
        devices.and_then(|devices| match choice.device {
            Some(index) => devices.iter().find(|it| it.properties.index == index),
            None => gpus(devices).next().or(devices.first()),
        })
    };
    let found = found.filter(|it| it.properties.is_gpu || accept == Accept::AnyDevice);
    found.ok_or_else(|| {
        let mut wanted = String::from(match (accept, &choice.vendor) {
            (Accept::AnyDevice, None) => "device",
            _ => "GPU",
        });
        wanted.extend(choice.device.map(|index| format!(" {index}")));
        wanted.extend(choice.vendor.iter().map(|name| format!(" of type {name}")));
        wanted.extend(choice.platform.map(|index| format!(" on platform {index}")));
        DeviceError::missing(format!("there is no OpenCL {wanted}"))
    })
}

/// The name that BOINC gives to cards with this `CL_DEVICE_VENDOR`.
fn boinc_gpu_type(vendor: &str) -> &str {
    const TYPES: [(&str, &str); 5] = [
        ("amd", "ATI"),
        ("advanced micro devices", "ATI"),
        ("nvidia", "NVIDIA"),
        ("intel", "intel_gpu"),
        ("apple", "apple_gpu"),
    ];
    let lowercase = vendor.to_lowercase();
    let known = TYPES.iter().find(|(part, _)| lowercase.contains(part));
    known.map_or(vendor, |(_, gpu_type)| gpu_type)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Api;

    const AMD: &str = "Advanced Micro Devices, Inc.";

    /// A processor alone on its platform, a processor beside a GPU, and two vendors' pairs.
    const HOST: [(usize, usize, &str, bool); 7] = [
        (0, 0, "GenuineIntel", false),
        (1, 0, "Intel(R) Corporation", false),
        (1, 1, "Intel(R) Corporation", true),
        (2, 0, "NVIDIA Corporation", true),
        (2, 1, "NVIDIA Corporation", true),
        (3, 0, AMD, true),
        (3, 1, AMD, true),
    ];

    type Place = std::result::Result<(usize, usize), String>;

    fn pick(devices: usize, accept: Accept, choice: Choice) -> Place {
        let candidate = |&(platform, index, vendor, is_gpu): &(_, _, &str, _)| Candidate {
            id: (platform, index),
            vendor: vendor.into(),
            properties: Properties {
                api: Api::OpenCl,
                platform: Some(platform),
                index,
                name: String::new(),
                version: String::new(),
                is_gpu,
                compute_units: 1,
                total_memory: 0,
                local_memory: 0,
            },
        };
        let candidates: Vec<_> = HOST[..devices].iter().map(candidate).collect();
        let found = select(&candidates, &choice, accept);
        found.map(|it| it.id).map_err(|error| error.message)
    }

    fn by_hand(platform: Option<usize>, device: Option<usize>) -> Choice {
        Choice {
            platform,
            device,
            ..Choice::default()
        }
    }

    #[test]
    fn a_gpu_comes_before_a_processor() {
        let any = Choice::default;
        assert_eq!(pick(7, Accept::AnyDevice, any()), Ok((1, 1)));
        assert_eq!(pick(2, Accept::AnyDevice, any()), Ok((0, 0)));
        let none = Err("there is no OpenCL GPU".into());
        assert_eq!(pick(2, Accept::OnlyGpus, any()), none);
    }

    #[test]
    fn platform_and_device_choose_by_hand() {
        let place = |platform, device| pick(7, Accept::AnyDevice, by_hand(platform, device));
        assert_eq!(place(Some(0), None), Ok((0, 0)));
        assert_eq!(place(Some(3), Some(1)), Ok((3, 1)));
        assert_eq!(place(None, Some(0)), Ok((1, 0)));
        let none = Err("there is no OpenCL device 2 on platform 3".into());
        assert_eq!(place(Some(3), Some(2)), none);
        assert!(place(Some(4), None).is_err());
        assert!(pick(7, Accept::OnlyGpus, by_hand(Some(0), Some(0))).is_err());
    }

    #[test]
    fn boinc_counts_only_gpus_within_each_platform() {
        let place = |vendor: &str, index| {
            let mut choice = by_hand(None, Some(index));
            choice.vendor = Some(vendor.into());
            pick(7, Accept::AnyDevice, choice)
        };
        assert_eq!(place("intel_gpu", 0), Ok((1, 1)));
        assert_eq!(place("NVIDIA", 1), Ok((2, 1)));
        assert_eq!(place("ATI", 0), Ok((3, 0)));
        let none = Err("there is no OpenCL GPU 1 of type intel_gpu".into());
        assert_eq!(place("intel_gpu", 1), none);
    }
}
