//! Formulas against arithmetic done by hand, and against what their errors must point at.

use hotwork_formula::{Formula, FormulaError, Input, Inputs, MAX_DEPTH, Meaning, Type};

fn parse_with(text: &str, gain: f64) -> Result<Formula, FormulaError> {
    let scope = [
        ("gain".to_owned(), Meaning::Number(gain)),
        ("tint".to_owned(), Meaning::Vector([0.5, 0.25, 2.0])),
    ];
    Formula::parse(text, Type::Vector, &scope)
}

fn parse(text: &str) -> Result<Formula, FormulaError> {
    parse_with(text, 2.0)
}

fn at(position: [f32; 3]) -> Inputs {
    let mut inputs = [0.0; Input::COUNT];
    inputs[..3].copy_from_slice(&position);
    inputs
}

#[test]
fn formulas_give_what_arithmetic_gives() {
    let cases = [
        ("1 + 2 * 3 - 4 / 8", [6.5; 3]),
        ("-2^2 + 2^3^2 + 2^-1", [508.5; 3]),
        ("-7 % 3 + 1e-1 + .4", [2.5; 3]),
        ("tint * gain + position", [4.0, 4.5, 4.0]),
        ("[length(position), dot(position, tint), distance(position, [3, 0, 3])]", [5.0, 2.5, 5.0]),
        ("cross([1, 0, 0], [0, 1, 0]) + normalize(position)", [0.6, 0.8, 1.0]),
        ("if(time > 1 && !(position.x >= 4) || 1 == 2, tint.b, 0)", [2.0; 3]),
        ("vec3(smoothstep(0, 4, 1), mix(2, 4, 0.25), step(3, position.x))", [0.15625, 2.5, 1.0]),
        ("[ceil(1.2), round(1.5), sign(-3)] + clamp(position, 1, 3.5)", [5.0, 5.5, 0.0]),
        ("tag.arm.J1.position + tag('a b') * cos(pi)", [-1.0; 3]),
        ("[1 / 0, sqrt(-1), log(0)] + (-8)^0.5", [0.0; 3]),
    ];
    for (text, exact) in cases {
        let found = parse(text).unwrap().bind(1.5, &[7.0, 8.0]).at(&at([3.0, 4.0, 0.0]));
        assert!((0..3).all(|part| (found[part] - exact[part]).abs() < 1e-6), "{text}: {found:?}");
    }
}

#[test]
fn an_error_points_at_the_part_that_is_wrong() {
    let cases = [
        ("1 + gian * 2", "gian", "`gain`"),
        ("2 * sine(time)", "sine", "`sin`"),
        ("1 + (time > 2)", "(time > 2)", "if("),
        ("if(position > 1, 1, 0)", "position", "position.z"),
        ("if(time, 1, 0)", "time", "compare"),
        ("length(gain)", "gain", "[x, y, z]"),
        ("position.w", "w", "`x`"),
        ("1 + time.x", "time.x", "dot"),
        ("mix(1, 2) + 1", "mix(1, 2)", "mix(a, b, share)"),
        ("[1, 2]", "[1, 2]", "[x, y, z]"),
        ("2mm", "2mm", "SI"),
        ("1); } fn x() {", ";", "take it out"),
        ("#ff0000", "#", "`[1, 0, 0]`"),
        ("2 × time", "×", "`*`"),
        ("time ÷ 2", "÷", "`/`"),
        ("1 − time", "−", "`-`"),
        ("time²", "²", "`^`"),
        ("2 * π", "π", "`pi`"),
        ("sin(30°)", "°", "radians"),
        ("if(time ≤ 1, 1, 0)", "≤", "`<=`"),
        ("if(time > 1 & time < 2, 1, 0)", "&", "`&&`"),
        ("tag(‘a’)", "‘", "straight quote"),
        ("sin（time）", "（", "full-width"),
        ("höhe", "ö", "a to z"),
    ];
    for (text, part, mend) in cases {
        let error = parse(text).unwrap_err();
        assert_eq!(&text[error.span.clone()], part, "{error}");
        assert!(error.mend.contains(mend), "{text}: {error}");
    }
    assert!(Formula::parse("position", Type::Number, &[]).is_err());
}

#[test]
fn nesting_length_and_size_have_limits() {
    for (open, close) in [("(", ")"), ("-", ""), ("abs(", ")"), ("2^", "")] {
        let nested =
            |depth: usize| parse(&format!("{}1{}", open.repeat(depth), close.repeat(depth)));
        assert!(nested(MAX_DEPTH).is_ok());
        assert!(nested(MAX_DEPTH + 1).unwrap_err().message.contains("32 deep"));
    }
    assert!(parse(&"(".repeat(1 << 20)).unwrap_err().message.contains("4000"));
    assert!(parse(&format!("{}1", "1+".repeat(1500))).unwrap_err().message.contains("1000"));
}

#[test]
fn a_shader_holds_no_name_and_no_number_of_the_user() {
    let text = "tint * gain * 123.5 * sin(position.x * gain + time) + tag.secret + 1";
    let [first, second] = [(1.0, 0.0), (77.0, 9.0)]
        .map(|(gain, now)| parse_with(text, gain).unwrap().bind(now, &[now]));
    assert_eq!(first.program, second.program);
    assert_ne!(first.slots, second.slots);
    let shader = first.program.wgsl("f", "slot");
    assert!(
        ["tint", "gain", "123", "secret"].iter().all(|word| !shader.contains(word)),
        "{shader}"
    );
    assert_eq!(parse("gain * time").unwrap().bind(3.0, &[]).constant(), Some([6.0; 3]));
    assert_eq!(first.constant(), None);
}

#[test]
fn random_formulas_stay_finite_and_within_their_bounds() {
    fn random(state: &mut u64, count: usize) -> usize {
        *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (*state >> 33) as usize % count
    }
    fn grow(state: &mut u64, depth: u32) -> String {
        let leaves = ["position.x", "position", "position.z", "0", "2", "0.5", "1e30"];
        let forms = [
            "(@+@)",
            "(@-@)",
            "(@*@)",
            "(@/@)",
            "(@^@)",
            "(@%@)",
            "abs(@)",
            "sin(@)",
            "cos(@)",
            "log(@)",
            "sqrt(@)",
            "exp(@)",
            "floor(@)",
            "noise(@)",
            "atan2(@,@)",
            "min(@,@)",
            "step(@,@)",
            "if(position.y<0.3,@,@)",
        ];
        if depth == 0 {
            return leaves[random(state, leaves.len())].to_owned();
        }
        let form = forms[random(state, forms.len())].chars();
        form.map(|c| if c == '@' { grow(state, depth - 1) } else { c.into() }).collect()
    }
    let state = &mut 1;
    for _ in 0..3000 {
        let text = grow(state, 3);
        let bound = parse(&text).unwrap().bind(0.0, &[]);
        let limits = bound.bounds(&[at([-2.0, 0.0, 0.5]), at([3.0, 1.0, 2.0])]);
        for _ in 0..20 {
            let [x, y, z] = [(); 3].map(|()| random(state, 11) as f32 / 10.0);
            let values = bound.at(&at([5.0 * x - 2.0, y, 0.5 + 1.5 * z])).map(f64::from);
            for (value, [low, high]) in values.into_iter().zip(limits) {
                let slack = 1e-6 * (1.0 + value.abs());
                assert!(
                    value >= low - slack && value <= high + slack,
                    "{text}: {value} {low} {high}"
                );
            }
        }
        // Whatever is cut out of it, it parses or its error lies in it.
        let mut damaged = text.clone();
        damaged.remove(random(state, text.len()));
        assert!(parse(&damaged).err().is_none_or(|error| damaged.get(error.span).is_some()));
    }
}
