//! The peers from crates.io. Each one that takes a hasher gets foldhash's fast variant.

mod adapter;

use adapter::{counting, querying, Contender, Distinct, Key, Peer, Plain, Query, Sizing};
use datasketches::countmin::CountMinSketch;
use datasketches::frequencies::FrequentItemsSketch;
use datasketches::hll::{HllSketch, HllType};
use foldhash::fast::{FixedState, FoldHasher};
use std::hash::{BuildHasher, Hasher};

/// The cuckoo filters make their own hasher, with `Default`.
struct Fold(FoldHasher<'static>);

impl Default for Fold {
    fn default() -> Self {
        Fold(FixedState::default().build_hasher())
    }
}

impl Hasher for Fold {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }
    fn write_u64(&mut self, value: u64) {
        self.0.write_u64(value);
    }
    fn write_usize(&mut self, value: usize) {
        self.0.write_usize(value);
    }
    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

impl Peer for CountMinSketch<u64> {
    fn new(sizing: &Sizing) -> Self {
        Self::new(sizing.depth as u8, sizing.size as u32).unwrap()
    }
    fn add(&mut self, key: &impl Key) {
        self.update(key);
    }
}

impl Query for CountMinSketch<u64> {
    type Answer = u64;
    fn query(&self, key: &impl Key) -> u64 {
        self.estimate(key)
    }
}

impl Peer for cmsketch::CMSketchU64 {
    /// It is sized by error, so this undoes its formulas.
    fn new(sizing: &Sizing) -> Self {
        let confidence = 1.0 - 0.5f64.powf(sizing.depth as f64 - 0.5);
        let sketch = Self::new(2.0 / (sizing.size as f64 - 0.5), confidence);
        assert_eq!(
            (sketch.width(), sketch.depth()),
            (sizing.size, sizing.depth)
        );
        sketch
    }
    fn add(&mut self, key: &impl Key) {
        self.inc(FixedState::default().hash_one(key));
    }
}

impl Query for cmsketch::CMSketchU64 {
    type Answer = u64;
    fn query(&self, key: &impl Key) -> u64 {
        self.estimate(FixedState::default().hash_one(key))
    }
}

impl Peer for pingora_limits::estimator::Estimator {
    fn new(sizing: &Sizing) -> Self {
        Self::new(sizing.depth, sizing.size)
    }
    fn add(&mut self, key: &impl Key) {
        self.incr(key, 1);
    }
}

impl Query for pingora_limits::estimator::Estimator {
    type Answer = u64;
    fn query(&self, key: &impl Key) -> u64 {
        self.get(key) as u64
    }
}

impl Peer for HllSketch {
    fn new(sizing: &Sizing) -> Self {
        Self::new(sizing.size as u8, HllType::Hll8).unwrap()
    }
    fn add(&mut self, key: &impl Key) {
        self.update(key);
    }
}

impl Distinct for HllSketch {
    fn distinct(&self) -> f64 {
        self.estimate()
    }
}

type Lockless = hyperloglockless::HyperLogLog<FixedState>;

impl Peer for Lockless {
    fn new(sizing: &Sizing) -> Self {
        Self::with_hasher(sizing.size as u8, FixedState::default())
    }
    fn add(&mut self, key: &impl Key) {
        self.insert(key);
    }
}

impl Distinct for Lockless {
    fn distinct(&self) -> f64 {
        self.raw_count()
    }
}

type Fastbloom = fastbloom::BloomFilter<FixedState>;

impl Peer for Fastbloom {
    fn new(sizing: &Sizing) -> Self {
        fastbloom::BloomFilter::with_false_pos(sizing.fp_rate)
            .hasher(FixedState::default())
            .expected_items(sizing.size)
    }
    fn add(&mut self, key: &impl Key) {
        self.insert(key);
    }
}

impl Query for Fastbloom {
    type Answer = bool;
    fn query(&self, key: &impl Key) -> bool {
        self.contains(key)
    }
}

type Cuckoo = cuckoofilter::CuckooFilter<Fold>;

impl Peer for Cuckoo {
    fn new(sizing: &Sizing) -> Self {
        Self::with_capacity(sizing.size)
    }
    fn add(&mut self, key: &impl Key) {
        Cuckoo::add(self, key).unwrap();
    }
}

impl Query for Cuckoo {
    type Answer = bool;
    fn query(&self, key: &impl Key) -> bool {
        self.contains(key)
    }
}

type AtomicCuckoo = atomic_cuckoo_filter::CuckooFilter<Fold>;

impl Peer for AtomicCuckoo {
    fn new(sizing: &Sizing) -> Self {
        atomic_cuckoo_filter::CuckooFilterBuilder::default()
            .capacity(sizing.size)
            .fingerprint_size(8)
            .build()
            .unwrap()
    }
    fn add(&mut self, key: &impl Key) {
        self.insert(key).unwrap();
    }
}

impl Query for AtomicCuckoo {
    type Answer = bool;
    fn query(&self, key: &impl Key) -> bool {
        self.contains(key)
    }
}

struct FrequentItems {
    texts: FrequentItemsSketch<Vec<u8>>,
    integers: FrequentItemsSketch<u64>,
}

impl Peer for FrequentItems {
    fn new(sizing: &Sizing) -> Self {
        let slots = sizing.size.next_power_of_two();
        FrequentItems {
            texts: FrequentItemsSketch::new(slots).unwrap(),
            integers: FrequentItemsSketch::new(slots).unwrap(),
        }
    }
    fn add(&mut self, key: &impl Key) {
        match key.plain() {
            Plain::Text(text) => self.texts.update_ref(text),
            Plain::Integer(integer) => self.integers.update(integer),
        }
    }
}

impl Query for FrequentItems {
    type Answer = u64;
    fn query(&self, key: &impl Key) -> u64 {
        match key.plain() {
            Plain::Text(text) => self.texts.upper_bound(text),
            Plain::Integer(integer) => self.integers.upper_bound(&integer),
        }
    }
}

#[no_mangle]
pub extern "C" fn contenders() -> *const Contender {
    let all = vec![
        querying::<CountMinSketch<u64>>(c"cms", c"DataSketches Rust"),
        querying::<cmsketch::CMSketchU64>(c"cms", c"cmsketch"),
        querying::<pingora_limits::estimator::Estimator>(c"cms", c"pingora-limits"),
        counting::<HllSketch>(c"hll", c"DataSketches Rust"),
        counting::<Lockless>(c"hll", c"hyperloglockless"),
        querying::<Fastbloom>(c"bloom", c"fastbloom"),
        querying::<Cuckoo>(c"cuckoo", c"cuckoofilter"),
        querying::<AtomicCuckoo>(c"cuckoo", c"atomic-cuckoo-filter"),
        querying::<FrequentItems>(c"top", c"DataSketches Rust"),
        Contender::default(),
    ];
    all.leak().as_ptr()
}
