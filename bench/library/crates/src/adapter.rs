//! Turns a Rust type into the `contender` of contender.h.

use std::ffi::{c_char, c_void, CStr};
use std::hash::{Hash, Hasher};
use std::slice::{from_raw_parts, from_raw_parts_mut};

#[repr(C)]
pub struct Sizing {
    pub size: usize,
    pub depth: usize,
    pub fp_rate: f64,
    pub text: bool,
}

#[repr(C)]
pub struct Text {
    data: *const u8,
    size: usize,
}

#[repr(C)]
struct KeyChunk {
    texts: *const Text,
    integers: *const u64,
    count: usize,
}

pub enum Plain<'a> {
    Text(&'a [u8]),
    Integer(u64),
}

pub trait Key: Hash {
    fn plain(&self) -> Plain<'_>;
}

impl Text {
    fn bytes(&self) -> &[u8] {
        unsafe { from_raw_parts(self.data, self.size) }
    }
}

/// Only the bytes: a slice would hash its length as well, which is slower.
impl Hash for Text {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(self.bytes());
    }
}

impl Key for Text {
    fn plain(&self) -> Plain<'_> {
        Plain::Text(self.bytes())
    }
}

impl Key for u64 {
    fn plain(&self) -> Plain<'_> {
        Plain::Integer(*self)
    }
}

pub trait Peer {
    fn new(sizing: &Sizing) -> Self;
    fn add(&mut self, key: &impl Key);
}

pub trait Query: Peer {
    type Answer;
    fn query(&self, key: &impl Key) -> Self::Answer;
}

pub trait Distinct: Peer {
    fn distinct(&self) -> f64;
}

type State = *mut c_void;

#[repr(C)]
#[derive(Default)]
pub struct Contender {
    structure: Option<&'static c_char>,
    name: Option<&'static c_char>,
    create: Option<extern "C" fn(&Sizing) -> State>,
    destroy: Option<unsafe extern "C" fn(State)>,
    add: Option<unsafe extern "C" fn(State, &KeyChunk)>,
    query: Option<unsafe extern "C" fn(State, &KeyChunk, *mut c_void)>,
    distinct: Option<unsafe extern "C" fn(State) -> f64>,
    merge: Option<unsafe extern "C" fn(State, State)>,
}

extern "C" fn create<P: Peer>(sizing: &Sizing) -> State {
    Box::into_raw(Box::new(P::new(sizing))).cast()
}

unsafe extern "C" fn destroy<P: Peer>(state: State) {
    drop(Box::from_raw(state.cast::<P>()));
}

#[inline(never)]
fn add_all<P: Peer>(peer: &mut P, keys: &[impl Key]) {
    keys.iter().for_each(|key| peer.add(key));
}

unsafe extern "C" fn add<P: Peer>(state: State, keys: &KeyChunk) {
    let peer = &mut *state.cast::<P>();
    if keys.texts.is_null() {
        add_all(peer, from_raw_parts(keys.integers, keys.count));
    } else {
        add_all(peer, from_raw_parts(keys.texts, keys.count));
    }
}

#[inline(never)]
fn query_all<P: Query>(peer: &P, keys: &[impl Key], answers: &mut [P::Answer]) {
    for (key, answer) in keys.iter().zip(answers) {
        *answer = peer.query(key);
    }
}

unsafe extern "C" fn query<P: Query>(state: State, keys: &KeyChunk, answers: *mut c_void) {
    let peer = &*state.cast::<P>();
    let answers = from_raw_parts_mut(answers.cast(), keys.count);
    if keys.texts.is_null() {
        query_all(peer, from_raw_parts(keys.integers, keys.count), answers);
    } else {
        query_all(peer, from_raw_parts(keys.texts, keys.count), answers);
    }
}

unsafe extern "C" fn distinct<P: Distinct>(state: State) -> f64 {
    (*state.cast::<P>()).distinct()
}

fn adding<P: Peer>(structure: &'static CStr, name: &'static CStr) -> Contender {
    Contender {
        structure: unsafe { structure.as_ptr().as_ref() },
        name: unsafe { name.as_ptr().as_ref() },
        create: Some(create::<P>),
        destroy: Some(destroy::<P>),
        add: Some(add::<P>),
        ..Contender::default()
    }
}

pub fn querying<P: Query>(structure: &'static CStr, name: &'static CStr) -> Contender {
    Contender {
        query: Some(query::<P>),
        ..adding::<P>(structure, name)
    }
}

pub fn counting<P: Distinct>(structure: &'static CStr, name: &'static CStr) -> Contender {
    Contender {
        distinct: Some(distinct::<P>),
        ..adding::<P>(structure, name)
    }
}
