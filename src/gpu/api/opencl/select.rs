//! Which OpenCL device a [`CardChoice`] means.

use crate::gpu::api::{Assignment, CardChoice, DeviceError, Properties, Result};

/// Whether a processor may stand in for a GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accept {
    AnyDevice,
    OnlyGpus,
}

/// A device that a platform offers.
pub struct OfferedDevice<Id> {
    pub id: Id,
    pub vendor: String,
    pub is_accelerator: bool,
    /// Whether it shares the memory of the host, as a card inside a processor does.
    pub is_integrated: bool,
    pub properties: Properties,
}

impl<Id> OfferedDevice<Id> {
    fn is_gpu(&self) -> bool {
        self.properties.is_gpu
    }

    fn is_unsuitable(&self) -> bool {
        self.properties.shortcoming.is_some()
    }
}

/// The devices that the choice means and that can run the kernels. There is at least one, and
/// several are one card under several drivers. They are ordered by rank. `offered` is ordered by
/// platform, then by device.
pub fn select<'a, Id>(
    offered: &'a [OfferedDevice<Id>],
    choice: &CardChoice,
    accept: Accept,
) -> Result<Vec<&'a OfferedDevice<Id>>> {
    let platforms: Vec<_> = offered
        .chunk_by(|a, b| a.properties.platform == b.properties.platform)
        .filter(|devices| {
            choice.platform.is_none() || devices[0].properties.platform == choice.platform
        })
        .collect();
    let mut found = match &choice.assigned {
        Some(assigned) => assigned_by_boinc(&platforms, assigned),
        None => chosen_by_hand(platforms, choice.device),
    };
    found.retain(|it| it.is_gpu() || accept == Accept::AnyDevice);
    let Some(first) = found.first().map(|it| &it.properties) else {
        let mut wanted = String::from(match (accept, &choice.assigned) {
            (Accept::AnyDevice, None) => "device",
            _ => "GPU",
        });
        wanted.extend(choice.device.map(|index| format!(" {index}")));
        wanted.extend(choice.assigned.iter().map(|it| format!(" of type {}", it.gpu_type)));
        wanted.extend(choice.platform.map(|index| format!(" on platform {index}")));
        return Err(DeviceError::missing(format!("there is no OpenCL {wanted}")));
    };
    // Two drivers may number a maker's cards differently.
    let address = found.iter().find_map(|it| it.properties.address);
    found.retain(|it| it.properties.address.is_none() || it.properties.address == address);
    found.retain(|it| !it.is_unsuitable());
    found.sort_by_key(|it| it.properties.rank());
    match &first.shortcoming {
        Some(shortcoming) if found.is_empty() => Err(DeviceError::unsuitable(first, shortcoming)),
        _ => Ok(found),
    }
}

/// The device that BOINC's client means, and then the same card under other drivers.
///
/// The client counts GPUs and accelerators together (`client/gpu_opencl.cpp`). If it knows their
/// maker, the index counts all devices within one platform, and the number counts that maker's
/// through all platforms. For any other maker the index does the latter, and the number is 0.
fn assigned_by_boinc<'a, Id>(
    platforms: &[&'a [OfferedDevice<Id>]],
    Assignment { gpu_type, number, opencl_index }: &Assignment,
) -> Vec<&'a OfferedDevice<Id>> {
    let counted = |devices: &&'a [OfferedDevice<Id>]| {
        devices.iter().filter(|it| it.is_gpu() || it.is_accelerator).enumerate()
    };
    let all = platforms.iter().flat_map(counted);
    if GPU_TYPES.iter().all(|(_, known)| known != gpu_type) {
        let mut own = all.map(|(_, it)| it).filter(|it| it.vendor == *gpu_type);
        return Vec::from_iter(own.nth(opencl_index.unwrap_or(0)));
    }
    let own = Vec::from_iter(all.filter(|(_, it)| boinc_gpu_type(&it.vendor) == gpu_type));
    let has_index = |(index, _): &&(usize, _)| opencl_index.is_none_or(|it| it == *index);
    let Some(&(_, card)) = number.and_then(|number| own.get(number)).filter(has_index) else {
        // The number is CUDA's, which may count cards that OpenCL lacks. Only the index holds.
        let indexed = own.iter().filter(|(index, _)| Some(*index) == *opencl_index);
        return indexed.map(|(_, it)| *it).collect();
    };
    // Only an address shows that another platform offers this card, and not another task's.
    let Properties { address, platform, .. } = card.properties;
    let others = own.iter().map(|(_, it)| *it).filter(|it| it.properties.platform != platform);
    let same = others.filter(|it| address.is_some() && it.properties.address == address);
    [card].into_iter().chain(same).collect()
}

/// The device with this index, or else the best one, on the first platform that has a GPU. Those
/// that later platforms offer in its place follow it.
fn chosen_by_hand<Id>(
    mut platforms: Vec<&[OfferedDevice<Id>]>,
    index: Option<usize>,
) -> Vec<&OfferedDevice<Id>> {
    let has_gpu = |devices: &&[OfferedDevice<Id>]| devices.iter().any(OfferedDevice::is_gpu);
    if platforms.iter().any(has_gpu) {
        platforms.retain(has_gpu);
    }
    let mut best_of_each = platforms.into_iter().map(|devices| {
        (devices.iter())
            .filter(|it| index.is_none_or(|index| it.properties.index == index))
            .min_by_key(|it| (!it.is_gpu(), it.is_unsuitable(), it.is_integrated))
    });
    let Some(first) = best_of_each.next().flatten() else {
        return Vec::new();
    };
    let mut found = Vec::from_iter([first].into_iter().chain(best_of_each.flatten()));
    // An index names one card, so only another driver for the same maker's cards may replace it.
    if index.is_none() {
        found.sort_by_key(|it| (it.properties.rank(), it.is_integrated));
    }
    let maker = boinc_gpu_type(&found[0].vendor);
    found.retain(|it| boinc_gpu_type(&it.vendor) == maker);
    found
}

/// A part of `CL_DEVICE_VENDOR` in lower case, and the name that BOINC gives to such cards.
const GPU_TYPES: [(&str, &str); 6] = [
    ("nvidia", "NVIDIA"),
    ("amd", "ATI"),
    ("ati technologies", "ATI"),
    ("advanced micro devices", "ATI"),
    ("intel", "intel_gpu"),
    ("apple", "apple_gpu"),
];

/// The name that BOINC gives to cards with this `CL_DEVICE_VENDOR`.
fn boinc_gpu_type(vendor: &str) -> &str {
    let lowercase = vendor.to_lowercase();
    let known = GPU_TYPES.iter().find(|(part, _)| lowercase.contains(part));
    known.map_or(vendor, |(_, gpu_type)| gpu_type)
}

#[cfg(test)]
mod tests {
    use super::*;

    const AMD: &str = "Advanced Micro Devices, Inc.";
    const OLD_AMD: &str = "AMD";
    const LIMITED_AMD: &str = "AMD under Rusticl";
    const ACCELERATOR: &str = "Xilinx";
    const INTEGRATED: &str = "AMD inside a processor";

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

    fn pick(devices: usize, accept: Accept, choice: CardChoice) -> Place {
        pick_among(&HOST[..devices], accept, choice)
    }

    fn pick_among(
        host: &[(usize, usize, &str, bool)],
        accept: Accept,
        choice: CardChoice,
    ) -> Place {
        let offer = |&(platform, index, vendor, is_gpu): &(_, _, &str, _)| OfferedDevice {
            id: (platform, index),
            vendor: vendor.into(),
            is_accelerator: vendor == ACCELERATOR,
            is_integrated: vendor == INTEGRATED,
            properties: Properties {
                is_gpu,
                shortcoming: (vendor == OLD_AMD).then(|| "too old".into()),
                native_shortcoming: (vendor == LIMITED_AMD).then(|| "too limited".into()),
                ..Properties::of_sound_card(platform, index)
            },
        };
        let offered: Vec<_> = host.iter().map(offer).collect();
        let found = select(&offered, &choice, accept);
        found.map(|it| it[0].id).map_err(|error| error.message)
    }

    fn by_hand(platform: Option<usize>, device: Option<usize>) -> CardChoice {
        CardChoice { platform, device, ..CardChoice::default() }
    }

    fn assigned(gpu_type: &str, number: usize, opencl_index: Option<usize>) -> CardChoice {
        let assigned = Assignment { gpu_type: gpu_type.into(), number: Some(number), opencl_index };
        CardChoice { assigned: Some(assigned), ..by_hand(None, opencl_index) }
    }

    #[test]
    fn a_card_of_its_own_comes_before_one_inside_the_processor() {
        for second in [(0, 1, AMD, true), (1, 0, "NVIDIA", true)] {
            let host = [(0, 0, INTEGRATED, true), second];
            let place = |index| pick_among(&host, Accept::OnlyGpus, by_hand(None, index));
            assert_eq!(place(None), Ok((second.0, second.1)));
            assert_eq!(place(Some(0)), Ok((0, 0)));
        }
    }

    #[test]
    fn a_gpu_comes_before_a_processor() {
        let any = CardChoice::default;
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
    fn of_two_drivers_for_a_card_the_one_that_meets_our_needs_is_taken() {
        let host = [(0, 0, OLD_AMD, true), (1, 0, "Intel", true), (2, 0, AMD, true)];
        let place = |devices: usize, choice| pick_among(&host[..devices], Accept::OnlyGpus, choice);
        assert_eq!(place(3, assigned("ATI", 1, Some(0))), Ok((2, 0)));
        assert_eq!(place(3, by_hand(None, Some(0))), Ok((2, 0)));
        assert_eq!(place(3, by_hand(None, None)), Ok((1, 0)));
        for refused in [place(2, assigned("ATI", 0, Some(0))), place(3, by_hand(Some(0), None))] {
            assert!(refused.unwrap_err().ends_with("cannot be used: too old"));
        }
    }

    #[test]
    fn a_device_that_can_do_both_searches_comes_first() {
        let host = [(0, 0, LIMITED_AMD, true), (1, 0, "NVIDIA", true), (2, 0, AMD, true)];
        let place = |devices: usize, index| {
            pick_among(&host[..devices], Accept::OnlyGpus, by_hand(None, index))
        };
        assert_eq!(place(1, None), Ok((0, 0)));
        assert_eq!(place(2, None), Ok((1, 0)));
        assert_eq!(place(2, Some(0)), Ok((0, 0)));
        assert_eq!(place(3, Some(0)), Ok((2, 0)));
    }

    #[test]
    fn a_number_of_cudas_leaves_the_choice_to_the_index() {
        assert_eq!(pick(7, Accept::AnyDevice, assigned("NVIDIA", 1, Some(0))), Ok((2, 0)));
        assert_eq!(pick(7, Accept::AnyDevice, assigned("NVIDIA", 2, Some(1))), Ok((2, 1)));
    }

    /// Random hosts, whose platforms offer some of six cards in any order.
    #[test]
    fn each_task_gets_its_own_card_under_each_driver_that_is_known_to_offer_it() {
        let mut rng = fastrand::Rng::with_seed(22);
        for _ in 0..500 {
            let mut offered = Vec::new();
            for platform in 0..rng.usize(1..5) {
                let (mut cards, tells_address) = ([0, 1, 2, 3, 4, 5], rng.bool());
                rng.shuffle(&mut cards);
                for (index, &card) in cards[..rng.usize(1..4)].iter().enumerate() {
                    offered.push(OfferedDevice {
                        id: card,
                        vendor: [AMD, "Intel"][card as usize % 2].into(),
                        is_accelerator: false,
                        is_integrated: rng.bool(),
                        properties: Properties {
                            address: tells_address.then_some([0, card, 0, 0]),
                            native_shortcoming: rng.bool().then(String::new),
                            ..Properties::of_sound_card(platform, index)
                        },
                    });
                }
            }
            for (gpu_type, vendor) in [("ATI", AMD), ("intel_gpu", "Intel")] {
                for (number, card) in offered.iter().filter(|it| it.vendor == vendor).enumerate() {
                    let Properties { address, index, .. } = card.properties;
                    let known = offered.iter().filter(|it| it.properties.address == address);
                    let drivers = if address.is_some() { known.count() } else { 1 };
                    for index in [Some(index), None] {
                        let choice = assigned(gpu_type, number, index);
                        let found = select(&offered, &choice, Accept::AnyDevice).unwrap();
                        let found = Vec::from_iter(found.iter().map(|it| it.id));
                        assert_eq!(found, vec![card.id; drivers]);
                    }
                }
            }
        }
    }

    #[test]
    fn boinc_counts_accelerators_too() {
        let host = [(0, 0, ACCELERATOR, false), (0, 1, AMD, true)];
        let choice = assigned("ATI", 0, Some(1));
        assert_eq!(pick_among(&host, Accept::AnyDevice, choice), Ok((0, 1)));
    }

    #[test]
    fn boinc_counts_the_cards_of_other_makers_through_all_platforms() {
        let host = [(0, 0, AMD, true), (0, 1, "ARM", true), (1, 0, "ARM", true)];
        for (index, place) in [(0, (0, 1)), (1, (1, 0))] {
            let choice = assigned("ARM", 0, Some(index));
            assert_eq!(pick_among(&host, Accept::AnyDevice, choice), Ok(place));
        }
    }

    #[test]
    fn boinc_counts_no_processor_within_each_platform() {
        let place =
            |vendor: &str, index| pick(7, Accept::AnyDevice, assigned(vendor, index, Some(index)));
        assert_eq!(place("intel_gpu", 0), Ok((1, 1)));
        assert_eq!(place("NVIDIA", 1), Ok((2, 1)));
        assert_eq!(place("ATI", 0), Ok((3, 0)));
        let none = Err("there is no OpenCL GPU 1 of type intel_gpu".into());
        assert_eq!(place("intel_gpu", 1), none);
    }
}
