//! Draws the number of fields of each group up to each discriminant, as SVG. Both axes are
//! logarithmic, and no text of a user gets into the picture.

use std::collections::BTreeMap;
use std::io::Write;

use libm::log10;

use super::format::Sheet;
use crate::error::Result;

/// The edges of the frame, in pixels. Its bottom moves down if the labels need more room.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 740.0;
const TOP: f64 = 40.0;
const BOTTOM: f64 = 480.0;
/// The height of a label.
const LINE: f64 = 14.0;

/// A curve takes a step when its count has grown by this factor, which is under a pixel.
const GROWTH: f64 = 1.02;

#[derive(Default)]
struct Curve {
    count: u64,
    /// The logarithm of |disc|, and the count there.
    steps: Vec<(f64, u64)>,
}

impl Sheet<'_> {
    pub(super) fn plot(&self, out: &mut dyn Write) -> Result<()> {
        let (mut curves, mut range) = (BTreeMap::<u32, Curve>::new(), None);
        for point in self.each(|field| (field.group(), 10.0 * log10(field.root_discriminant()))) {
            let (group, size) = point?;
            let Curve { count, steps } = curves.entry(group).or_default();
            *count += 1;
            if steps.last().is_none_or(|&(_, last)| *count as f64 >= GROWTH * last as f64) {
                steps.push((size, *count));
            }
            range.get_or_insert([size; 2])[1] = size;
        }
        let mut curves = Vec::from_iter(curves);
        curves.sort_by_key(|(_, curve)| std::cmp::Reverse(curve.count));

        // The axes run between powers of 10.
        let [first, last] = range.unwrap_or([8.0; 2]).map(|size: f64| size.clamp(0.0, 400.0));
        let (low, high) = (first.floor(), last.ceil().max(first.floor() + 1.0));
        let most = log10(curves.first().map_or(1, |it| it.1.count) as f64).ceil().max(1.0);
        let bottom = BOTTOM.max(TOP + LINE * curves.len() as f64);
        let x = |size: f64| LEFT + (RIGHT - LEFT) * (size.min(high) - low) / (high - low);
        let y = |digits: f64| bottom - 10.0 - (bottom - 10.0 - TOP) * digits / most;
        let y_of = |count: u64| y(log10(count as f64));

        let (width, height, middle) = (RIGHT + 160.0, bottom + 50.0, (LEFT + RIGHT) / 2.0);
        let partial =
            if self.search.is_some_and(|it| !it.complete) { ", in a partial table" } else { "" };
        writeln!(
            out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
             viewBox='0 0 {width} {height}' font-family='sans-serif' font-size='12'>\n\
             <rect width='100%' height='100%' fill='white'/>\n\
             <text x='{LEFT}' y='24' font-size='15'>Decic fields with |disc| up to X, by Galois \
             group{partial}</text>\n\
             <text x='{middle}' y='{}' text-anchor='middle'>X</text>",
            bottom + 40.0
        )?;
        let mut rule = |path: String, [x, y]: [f64; 2], exponent: f64| {
            writeln!(
                out,
                "<path d='{path}' stroke='#ddd'/><text x='{x:.1}' y='{y:.1}'>10\
                 <tspan dy='-5' font-size='9'>{exponent}</tspan></text>"
            )
        };
        let stride = (high - low) as usize / 16 + 1;
        for size in (low as u32..=high as u32).step_by(stride).map(f64::from) {
            rule(format!("M{:.1} {TOP}V{bottom}", x(size)), [x(size) - 10.0, bottom + 20.0], size)?;
        }
        for digits in (0..=most as u32).map(f64::from) {
            let level = y(digits);
            rule(format!("M{LEFT} {level:.1}H{RIGHT}"), [LEFT - 32.0, level + 4.0], digits)?;
        }

        // Each label is level with the end of its curve, unless the others need the room.
        let mut above = TOP - LINE;
        for ((group, Curve { count, steps }), below) in curves.iter().zip((0..curves.len()).rev()) {
            let colour = format!("hsl({},70%,{}%)", group * 137 % 360, 28 + group % 2 * 12);
            let step = |&(size, count): &(f64, u64)| format!("H{:.1}V{:.1}", x(size), y_of(count));
            let path: String = steps.iter().chain(&[(last, *count)]).map(step).collect();
            above = y_of(*count).max(above + LINE).min(bottom - LINE * below as f64);
            writeln!(
                out,
                "<g fill='none' stroke='{colour}'><path d='M{:.1} {bottom}{path}' stroke-width='1.5'/>\
                 <path d='M{:.1} {:.1}H{RIGHT}L{} {above:.1}' stroke-dasharray='1 3'/></g>\
                 <text x='{}' y='{:.1}' fill='{colour}'>10T{group}: {count}</text>",
                x(steps[0].0),
                x(last),
                y_of(*count),
                RIGHT + 30.0,
                RIGHT + 34.0,
                above + 4.0,
            )?;
        }
        Ok(writeln!(out, "</svg>")?)
    }
}
