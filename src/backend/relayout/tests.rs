use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn assembly(bytes: &[u8]) -> Assembly {
    Assembly { bytes: bytes.to_vec(), origins: vec![(0..bytes.len() as u32, 0)], returns: Vec::new() }
}

#[test]
fn an_overflow_test_becomes_one_short_jump() {
    // add eax, ecx; seto dl; test dl, dl; jnz second; ret; second: ret
    let old = [0x01, 0xC8, 0x0F, 0x90, 0xC2, 0x84, 0xD2, 0x0F, 0x85, 1, 0, 0, 0, 0xC3, 0xC3];
    assert_eq!(run(&assembly(&old), false).unwrap().bytes[..6], [0x01, 0xC8, 0x70, 1, 0xC3, 0xC3]);
}

#[test]
fn a_test_of_another_register_stays() {
    // seto dl; test cl, cl; jnz second; ret; second: ret
    let old = [0x0F, 0x90, 0xC2, 0x84, 0xC9, 0x0F, 0x85, 1, 0, 0, 0, 0xC3, 0xC3];
    assert_eq!(run(&assembly(&old), false).unwrap().bytes[..9], [0x0F, 0x90, 0xC2, 0x84, 0xC9, 0x75, 1, 0xC3, 0xC3]);
}

#[test]
fn constants_and_return_addresses_follow_the_code() {
    // jmp next; next: call rax; test [constant], rax; ret; then a constant at 16.
    let mut old = assembly(&[0xE9, 0, 0, 0, 0, 0xFF, 0xD0, 0x48, 0x85, 0x05, 2, 0, 0, 0, 0xC3, 0, 7, 7]);
    (old.origins, old.returns) = (vec![(5..7, 9)], vec![(7, 9)]);
    let new = run(&old, false).unwrap();
    assert_eq!((&new.origins[..], &new.returns[..]), (&[(2..4, 9)][..], &[(4, 9)][..]));
    assert_eq!((&new.bytes[4..12], &new.bytes[16..]), (&[0x48, 0x85, 0x05, 5, 0, 0, 0, 0xC3][..], &[7, 7][..]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each step is `mov eax, NUMBER`, then `cmp eax, ecx` and a `jnz` to some step, or only a part of that.
    #[test]
    fn padded_jumps_reach_their_targets_and_no_boundary(steps in prop::collection::vec((0..3usize, 0..60usize), 1..60)) {
        let lengths = steps.iter().map(|&(sort, _)| [5, 11, 13][sort]);
        let starts: Vec<usize> = lengths.scan(0, |next, length| Some(std::mem::replace(next, *next + length))).collect();
        let (mut old, mut targets) = (Vec::new(), Vec::new());
        for (&(sort, target), number) in steps.iter().zip(1u8..) {
            old.extend([0xB8, number, 0, 0, 0]);
            if sort > 0 {
                old.extend(&[0x39, 0xC8, 0x0F, 0x85][4 - 2 * sort..]);
                old.extend((starts[target % steps.len()] as i32 - old.len() as i32 - 4).to_le_bytes());
                targets.push(1 + (target % steps.len()) as u8);
            }
        }
        let new = run(&assembly(&old), true).unwrap().bytes;
        let (pieces, _) = decode::pieces(&new, |_| None).unwrap();
        let mut reached = Vec::new();
        for pair in pieces.windows(2) {
            let Form::Jump { target, .. } = pair[1].form else { continue };
            let start = pair[usize::from(pair[0].form != Form::Plain { fuses: true })].bytes.start;
            prop_assert_eq!(start / WINDOW, pair[1].bytes.end / WINDOW);
            reached.extend(new[target..].iter().skip_while(|&&byte| byte == PREFIX).nth(1).copied());
        }
        prop_assert_eq!(reached, targets);
    }
}
