//! Checks a native result part by part.

use getdecics_cpu::native::Sieve;
use martinet::Control;
use martinet::native::{Backend, Region, Report};

use super::NativeV1;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::method::native::{Native, check_parts, parts_difference};
use crate::method::{BackendOptions, Checking, Effort, TestModes};

impl Checking for NativeV1 {
    fn check(
        region: &Region,
        report: &Report,
        effort: Effort,
        control: &Control,
    ) -> Result<String> {
        let again = |i| Ok(Sieve::default().start(region, i..i + 1, control)?()?.remove(0));
        let costs = Vec::from_iter((0..region.part_count()).map(|i| region.microseconds(i..i + 1)));
        check_parts(&report.parts, &costs, effort, |it| region.confirm(it), again)
    }

    fn test_modes(options: &BackendOptions, gpu: Option<&Gpu>) -> TestModes {
        Native::test_modes(options, gpu)
    }

    fn difference([(name_a, a), (name_b, b)]: [(&str, &Report); 2]) -> Option<String> {
        parts_difference(a.unit == b.unit, [(name_a, &a.parts), (name_b, &b.parts)])
    }
}
